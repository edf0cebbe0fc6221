"""A field's value as the text to score."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from hatefilter.records.paths import object_of

_NO_TEXT = frozenset(
    {
        *("", "[deleted]", "[removed]", "[ Removed by Reddit ]"),
        "(File not included. Change data exporting settings to download.)",
        "(File exceeds maximum size. Change data exporting settings to download.)",
        "(File unavailable, please try again later)",
    }
)

_PLAIN_TAGS = r"""(?:(?:<|&lt;)/?(?:p|div)(?: class="md")?(?:>|&gt;)|\s)*+"""
_is_stub_in_html = re.compile(rf"{_PLAIN_TAGS}\[(?:deleted|removed)\]{_PLAIN_TAGS}").fullmatch
_opens_as_utf8 = re.compile(r"[\0-\x7f]*+[\xc2-\xf4][\x80-\xbf]").match
# What a value without text opens with, or one that holds JSON or HTML.
_ODD_OPENINGS = frozenset(["", *"[({<&", *filter(str.isspace, map(chr, range(0x3001)))])
_OF_A_COMMENT = frozenset({"id", "author", "user"})
# All that Takeout puts beside a segment's text, as compact JSON. No sentence fits into it.
_is_takeout_markup = re.compile(
    r"""(?: [][{},:] | "text":"" | "(?:mention|videoLink|emoji)"
    | "(?:externalC|c)hannelId":"UC[\w-]{22}" | "(?:externalV|v)ideoId":"[\w-]{11}"
    | "startTimeSeconds":"?[\d.]++"?
    | "customEmojiUrl":"https://yt\d\.(?:ggpht|googleusercontent)\.com/[\w=/-]++" )*+""",
    re.ASCII | re.VERBOSE,
).fullmatch


def text_of(value: object) -> str | None:
    """None for a value without text: null, blank, or the stub of a deleted comment or a file."""
    if isinstance(value, str):
        if value.strip() in _NO_TEXT:
            return None
        if not value.isascii() and _opens_as_utf8(value):
            value = _decoded_again(value)
        if (bare := value.strip())[:1] not in ("{", "<", "&"):
            return value
        if _is_stub_in_html(value):
            return None
        return _from_json_cell(value) if bare.startswith('{"') else value
    if isinstance(value, list):
        between = "" if any(isinstance(piece, dict) for piece in value) else "\n"
        return text_of(between.join(map(_segment_text, value)))
    if isinstance(value, bool) or (isinstance(value, float) and math.isnan(value)):
        return None
    return str(value) if isinstance(value, int | float) else None


def texts_of(values: Iterable[str]) -> list[str | None]:
    """As `text_of` for each, without a call for the usual comment."""
    return [
        value
        if value[:1] not in _ODD_OPENINGS and (value.isascii() or not _opens_as_utf8(value))
        else text_of(value)
        for value in values
    ]


def is_segmented(value: list[Any]) -> bool:
    """Pieces of one text, as Telegram's; one with an id or an author is a comment itself."""
    return all(
        isinstance(piece, str) or (type(piece) is dict and _OF_A_COMMENT.isdisjoint(piece))
        for piece in value
    ) and any(map(_segment_text, value))


def _decoded_again(value: str) -> str:
    """Facebook and Instagram write each byte of UTF-8 as a character of its own."""
    try:
        return value.encode("latin-1").decode()
    except UnicodeError:
        return value


def _segment_text(piece: object) -> str:
    text = piece.get("text") if isinstance(piece, dict) else piece
    return text if isinstance(text, str) else ""


def _from_json_cell(cell: str) -> str | None:
    """Google Takeout writes a comment as JSON segments, bare or under one key."""
    try:
        segments = json.loads(f"[{cell}]", object_pairs_hook=object_of)
        if len(segments) == 1 and [*segments[0]] == ["takeoutSegments"]:
            (segments,) = segments[0].values()
        rest = [{**each, "text": ""} if _segment_text(each) else each for each in segments]
        is_takeout = _is_takeout_markup(json.dumps(rest, separators=(",", ":")))
        if not (is_takeout and is_segmented(segments)):
            return cell  # someone typed it
    except (ValueError, TypeError, RecursionError):
        return cell
    text = "".join(map(_segment_text, segments))
    return text if text.strip() else None
