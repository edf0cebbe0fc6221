"""A field's value as the text to score."""

import json
import math
from typing import Any

from hatefilter.records import names

_NO_TEXT = frozenset({"", "[deleted]", "[removed]", "[ Removed by Reddit ]"})


def text_of(value: object) -> str | None:
    """None for a value without text: null, blank, or the stub of a deleted comment."""
    if isinstance(value, str):
        if value.strip() in _NO_TEXT:
            return None
        return _from_json_cell(value) if value.startswith('{"') else value
    if isinstance(value, list):
        return text_of("".join(map(_segment_text, value)) if _has_objects(value) else _lines(value))
    if isinstance(value, bool) or (isinstance(value, float) and math.isnan(value)):
        return None
    return str(value) if isinstance(value, int | float) else None


def is_segmented(value: list[Any]) -> bool:
    """Pieces of one text, as Telegram's; objects with ids are comments in their own right."""
    return all(
        isinstance(piece, str) or (isinstance(piece, dict) and "id" not in piece) for piece in value
    ) and any(map(_segment_text, value))


def _has_objects(pieces: list[Any]) -> bool:
    return any(isinstance(piece, dict) for piece in pieces)


def _lines(pieces: list[Any]) -> str:
    return "\n".join(map(_segment_text, pieces))


def _segment_text(piece: object) -> str:
    text = piece.get("text") if isinstance(piece, dict) else piece
    return text if isinstance(text, str) else ""


def _from_json_cell(cell: str) -> str | None:
    """Google Takeout writes a comment as JSON segments, bare or under one key."""
    try:
        segments = json.loads(f"[{cell}]")
        if len(segments) == 1 and [*map(names.simplify, segments[0])] == ["takeoutsegments"]:
            (segments,) = segments[0].values()
        rest = [{**segment, "text": ""} for segment in segments]
        # Anything wordy beside the segments means that this is just a comment written as JSON.
        if " " in json.dumps(rest, separators=(",", ":")) or not is_segmented(segments):
            return cell
    except (ValueError, TypeError, RecursionError):
        return cell
    text = "".join(map(_segment_text, segments))
    return text if text.strip() else None
