"""INT96, the times of Spark and Hive. Arrow takes them for nanoseconds, which end in 2262."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq

_ROWS_AT_ONCE = 16_384


def times_in(open_in: Callable[[str], pq.ParquetFile]) -> tuple[str, pa.Schema]:
    """The unit to read in, and the schema to cast to. `open_in` opens the file in a unit."""
    fine, wide = open_in("ns"), open_in("us")
    schema, notes = wide.schema_arrow, wide.metadata.metadata or {}
    paths = [column.path for column in wide.schema if column.physical_type == "INT96"]
    if paths and b"org.apache.spark.version" in notes:  # it means instants, in microseconds
        fields = map(_in_utc, schema, fine.schema_arrow)
        return "us", pa.schema(fields, schema.metadata)
    if paths and _need_nanoseconds(fine, wide, paths):
        return "ns", fine.schema_arrow
    return "us", schema


def _need_nanoseconds(fine: pq.ParquetFile, wide: pq.ParquetFile, paths: list[str]) -> bool:
    """False too if some time lies beyond their range."""
    differ = False
    readings = (each.iter_batches(_ROWS_AT_ONCE, columns=paths) for each in (fine, wide))
    for exact, rounded in zip(*readings, strict=True):
        try:
            differ |= not rounded.cast(exact.schema).equals(exact)
        except pa.ArrowInvalid:
            return False
    return differ


def _in_utc(field: pa.Field, in_other_unit: pa.Field) -> pa.Field:
    """The two differ just where there is INT96."""
    kind, other = field.type, in_other_unit.type
    if kind == other:
        return field
    if pa.types.is_timestamp(kind):
        return field.with_type(pa.timestamp(kind.unit, "UTC"))
    inner = [_in_utc(kind.field(at), other.field(at)) for at in range(kind.num_fields)]
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(inner))
    return field.with_type(pa.map_(*inner[0].type) if pa.types.is_map(kind) else pa.list_(*inner))
