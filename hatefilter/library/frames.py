"""Texts from a caller's column, and verdicts as a polars frame."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import polars as pl

from hatefilter.records.results import Kind, ResultField
from hatefilter.verdicts.decide import Verdicts
from hatefilter.verdicts.fields import SPANS

_SPAN = pl.Struct({"start": pl.Int64, "end": pl.Int64, "text": pl.String, "weight": pl.Float64})
_TYPES: dict[Kind, pl.DataType] = {
    Kind.SCORE: pl.Float64(),
    Kind.FLAG: pl.Boolean(),
    Kind.TEXT: pl.String(),
    Kind.LIST: pl.List(pl.String),
}


def listed_texts(texts: Iterable[Any]) -> list[Any]:
    """Refuses what would iterate to something else than its texts, and so pass as clean."""
    if isinstance(texts, str | bytes):
        raise TypeError("judge() takes a list of texts; for a single one, pass [text].")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise TypeError('judge() takes one column of texts, such as table["text"].')
    listed = texts.to_pylist() if hasattr(texts, "to_pylist") else list(texts)
    for kind in set(map(type, listed)):
        if issubclass(kind, bytes | bytearray | Mapping | tuple):
            raise TypeError(f"judge() takes texts as str, not as {kind.__name__}.")
    return listed


def frame_of(batches: Iterable[Verdicts], fields: Sequence[ResultField]) -> pl.DataFrame:
    """The types follow from the fields alone, so that any two frames can be joined."""
    schema = {
        field.name: pl.List(_SPAN) if field == SPANS else _TYPES[field.kind] for field in fields
    }
    frames = (
        pl.DataFrame({field.name: _column(verdicts, field) for field in fields}, schema)
        for verdicts in batches
    )
    return pl.concat([pl.DataFrame(schema=schema), *frames], rechunk=True)


def _column(verdicts: Verdicts, field: ResultField) -> list[Any]:
    values = verdicts.values[field]
    if field != SPANS:
        return values
    return [spans and [_storable(msgspec.to_builtins(span)) for span in spans] for spans in values]


def _storable(span: dict[str, Any]) -> dict[str, Any]:
    """polars takes no half of an emoji."""
    return span | {"text": span["text"].encode(errors="replace").decode()}
