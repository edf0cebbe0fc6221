"""Arrow's values as JSON, a column at a time."""

import base64
import io
import re
from collections.abc import Callable
from contextlib import suppress

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from hatefilter.errors import InputError
from hatefilter.records import limits
from hatefilter.records.table import distinct
from hatefilter.streams.blocks import peek
from hatefilter.streams.compression import decompress
from hatefilter.streams.encoding import decode

_TEXT = pa.large_string()
Spell = Callable[[bytes], str]  # for the values of a column that is no plain text
_CONTROLS = "\0-\x08\x0e-\x1f"
_has_controls = re.compile(f"[{_CONTROLS}]".encode()).search
_strings_in = re.compile(f"[^{_CONTROLS}\ufffd]{{8,}}").findall
# Stricter than prose, which an image's bytes would pass for here and there.
_has_words = re.compile(r"[^\W\d_]{2}(?:\W{0,2}\s[^\W\d_]{2,}+){2}").search


def written(value: bytes) -> str:
    return base64.b64encode(value).decode() if b"\0" in value else decode(value)


def json_lines(rows: pa.RecordBatch, spell: Spell = written) -> bytes:
    columns = [_printable(column, spell) for column in rows.columns]
    frame = pl.DataFrame(pa.Table.from_arrays(columns, distinct(rows.schema.names)))
    frame.write_ndjson(lines := io.BytesIO())
    return lines.getvalue()


def as_text(column: pa.Array) -> pa.Array:
    """Lists and structs become JSON."""
    column = _printable(column, written)
    if not pa.types.is_nested(column.type):
        return column.cast(_TEXT)
    lines = json_lines(pa.record_batch([column], ["_"])).splitlines()
    texts = pa.array([line[len(b'{"_":') : -1].decode() for line in lines], _TEXT)
    return pc.if_else(column.is_valid(), texts, None)


def _printable(column: pa.Array, spell: Spell) -> pa.Array:
    """With only the types that JSON has."""
    kind, types = column.type, pa.types
    if types.is_integer(kind) or types.is_floating(kind) or kind in (pa.bool_(), pa.null()):
        return column
    if isinstance(kind, pa.UuidType):
        return pa.array([value and str(value) for value in column.to_pylist()], _TEXT)
    if isinstance(kind, pa.BaseExtensionType):
        return _printable(column.storage, spell)
    if types.is_dictionary(kind):
        return _printable(column.dictionary, spell).take(column.indices)
    if types.is_struct(kind):
        names = distinct(field.name for field in kind)
        inner = [_printable(each, spell) for each in column.flatten()]
        return pa.StructArray.from_arrays(inner, names, mask=column.is_null())
    if types.is_nested(kind):
        return _printable_lists(column, spell)
    if types.is_duration(kind):
        return column.cast(pa.int64())
    if types.is_timestamp(kind):
        plain = column.cast(pa.timestamp(kind.unit)).cast(_TEXT)
        zone = "Z" if kind.tz else ""
        return pc.replace_substring_regex(
            plain, r"^(\S+) ([\d:]+)(?:\.0+$|(\.\d+))?", rf"\1T\2\3{zone}"
        )
    if types.is_temporal(kind) or types.is_decimal(kind):
        return column.cast(_TEXT)
    if (text := plain_text(column)) is not None:
        return text
    values = column.cast(pa.large_binary()).to_pylist()
    return pa.array([value and spell(value) for value in values], _TEXT)


def plain_text(column: pa.Array) -> pa.Array | None:
    """Some writers leave text unmarked, and no reader checks that it is UTF-8."""
    raw = column.cast(pa.large_binary())
    is_marked = column.type in (pa.string(), _TEXT, pa.string_view())
    # UTF-16 passes for UTF-8 with NULs in it.
    if not is_marked and pc.any(pc.match_substring(raw, "\0")).as_py():
        return None
    try:
        return raw.cast(_TEXT)
    except pa.ArrowInvalid:
        return None


def _printable_lists(column: pa.Array, spell: Spell) -> pa.Array:
    kind = column.type
    is_map = pa.types.is_map(kind)
    if is_map:
        column = column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
    lengths = pc.list_value_length(column).fill_null(0).cast(pa.int32())
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), pc.cumulative_sum(lengths)])
    if not is_map:
        return pa.ListArray.from_arrays(
            offsets, _printable(column.flatten(), spell), mask=column.is_null()
        )
    keys, items = column.flatten().flatten()
    keys = as_text(keys).fill_null("")
    return pa.MapArray.from_arrays(offsets, keys, _printable(items, spell), mask=column.is_null())


def legible(value: bytes) -> str:
    """The prose in it, be it compressed, padded, in UTF-16 or amid other data."""
    with suppress(InputError):
        value = peek(decompress(iter([value]))[1], limits.RECORD_BYTES, lambda start: False)[0]
    if not _has_controls(value):
        return decode(value)
    strings = _strings_in(value.replace(b"\0", b"").decode(errors="replace"))
    return "\n".join(filter(_has_words, strings))
