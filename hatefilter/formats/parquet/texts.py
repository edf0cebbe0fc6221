"""The texts of Arrow rows, a column at a time, where the rules for a record have one answer."""

from collections.abc import Iterable, Sequence

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from hatefilter.formats.parquet.printing import plain_text
from hatefilter.records.batch import TextColumn
from hatefilter.records.prose import FUNCTION_WORDS, UNSPACED_PROSE, is_prose, is_sentence
from hatefilter.records.shapes import OUTERMOST, Field, ScoreWhen
from hatefilter.records.table import distinct
from hatefilter.records.text import texts_of
from hatefilter.records.threads import marks_among

_STRINGS = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary())
_MAY_BE_PROSE = rf"[\s\x1c-\x1f][^\s\x1c-\x1f]+[\s\x1c-\x1f]|{UNSPACED_PROSE}"


def text_column(rows: pa.RecordBatch, asked_for: Sequence[str]) -> TextColumn | None:
    """Its `others` are the rows that may have more to score, or replies."""
    keys = tuple(distinct(rows.schema.names))
    shape = OUTERMOST.shape(keys)
    if shape.fallbacks or (shape.comments and marks_among(keys).may_open) or len(asked_for) > 1:
        return None
    for field, column in zip(shape.fields, rows.columns, strict=True):
        is_text = field.key in asked_for if asked_for else field.reading is ScoreWhen.ALWAYS
        if is_text and (strings := _strings(column)) is not None:
            break
    else:
        return None
    texts = texts_of(strings.fill_null("").to_list())
    others = [pair for pair in zip(shape.fields, rows.columns, strict=True) if pair[0] is not field]
    odd = {at for other, column in others for at in _may_count(column, other)}
    if shape.comments or any(other.is_named for other, _ in others):  # these count beside a blank
        odd.update(at for at, text in enumerate(texts) if not text)
    return TextColumn(field.key, texts, dict.fromkeys(odd))


def _may_count(column: pa.Array, field: Field) -> Iterable[int]:
    """The rows in which this column may add a text or a record, and perhaps some more."""
    kind, types = column.type, pa.types
    is_number = types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)
    is_time = types.is_temporal(kind) or types.is_decimal(kind)
    is_unread = field.is_left_out and not field.is_label
    if is_number or is_unread or (is_time and not field.is_worded):
        return ()
    if column.null_count == len(column) or (field.is_left_out and types.is_struct(kind)):
        return ()
    if types.is_struct(kind) and not all(types.is_nested(each.type) for each in kind):
        keys = tuple(distinct(each.name for each in kind))
        shapes = field.inner.shape(keys), field.inner.post_shape(keys)
        if not shapes[0].prose_keys:
            pairs = (zip(column.flatten(), shape.fields, strict=True) for shape in shapes)
            return [at for each in pairs for pair in each for at in _may_count(*pair)]
    elif types.is_list(kind) or types.is_large_list(kind):
        owners = pc.list_parent_indices(column).to_pylist()
        if field.joins or types.is_nested(kind.value_type) or len(owners) != len(column.flatten()):
            return list(owners)
        places = list(_may_count(column.flatten(), field))
        if (strings := _strings(column.flatten())) is not None:
            places += strings.is_in(FUNCTION_WORDS).arg_true().to_list()
        return [owners[at] for at in places]
    elif (strings := _strings(column)) is not None:
        if field.is_worded:
            return (strings != "").arg_true().to_list()
        wordy = strings.filter(strings.str.contains(_MAY_BE_PROSE)).unique()
        counted = list(filter(is_sentence if field.is_label else is_prose, wordy))
        return strings.is_in(counted).arg_true().to_list() if counted else ()
    return pl.Series(column.is_valid()).arg_true().to_list()


def _strings(column: pa.Array) -> pl.Series | None:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    text = plain_text(column) if column.type in _STRINGS else None
    return None if text is None else pl.Series(text)
