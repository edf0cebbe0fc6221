"""Parquet, in and out."""

import base64
import datetime as dt
import decimal
import gzip
import io
import shlex
import sys
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import FINE, HATE, jsonl, read, texts, write

from hatefilter.errors import InputError

WHEN = dt.datetime(2025, 3, 14, 9, 30)
# Each column's type, a value, and that value in JSON.
COLUMNS = {
    "id": (pa.uint64(), 2**63 + 1, 2**63 + 1),
    "small": (pa.int8(), -3, -3),
    "share": (pa.float32(), 0.5, 0.5),
    "price": (pa.decimal256(50, 2), decimal.Decimal("1.50"), "1.50"),
    "created_at": (pa.timestamp("ns", "+05:30"), WHEN, "2025-03-14T09:30:00Z"),
    "edited_at": (pa.timestamp("ms"), WHEN.replace(microsecond=5000), "2025-03-14T09:30:00.005"),
    "day": (pa.date32(), WHEN.date(), "2025-03-14"),
    "kind": (pa.dictionary(pa.int32(), pa.string()), "reply", "reply"),
    "view": (pa.string_view(), "x", "x"),
    "key": (pa.uuid(), bytes(16), str(uuid.UUID(int=0))),
    "icon": (pa.binary(), b"\0\xff", "AP8="),
    "votes": (pa.list_(pa.int16()), [1, None], [1, None]),
    "author": (pa.struct([("name", pa.string())]), {"name": "wren"}, {"name": "wren"}),
    "counts": (pa.map_(pa.int8(), pa.binary()), [(1, b"a")], {"1": "a"}),
}
TYPED = pa.table(
    {name: pa.array([None, value], kind) for name, (kind, value, _) in COLUMNS.items()}
    | {"body": [FINE, HATE]}
)


def parquet(table, **options):
    pq.write_table(pa.table(table), content := io.BytesIO(), **options)
    return content.getvalue()


def test_every_column_keeps_its_type(command):
    source = write("a.parquet", parquet(TYPED, row_group_size=1))
    command("scan", source, "-o", "b.parquet", "--target")
    written = pq.read_table("b.parquet")
    assert written.select(TYPED.column_names).equals(pq.read_table(source))
    assert written["hate_flag"].to_pylist() == [False, True]
    assert written.schema.types[-3:] == [pa.float64(), pa.bool_(), pa.list_(pa.string())]
    command("scan", "b.parquet", "-o", "c.parquet")
    assert pq.read_table("c.parquet").equals(written.drop_columns("hate_target"))


def test_stdout_gets_json(command):
    empty, filled = command("scan", write("a.parquet", parquet(TYPED))).records
    assert [empty[name] for name in COLUMNS] == [None] * len(COLUMNS)
    assert [filled[name] for name in COLUMNS] == [printed for *_, printed in COLUMNS.values()]


def test_only_and_fields_choose_rows_and_columns(command):
    write("in/a.parquet", parquet(TYPED))
    command(
        "scan", "in", "--output-dir", "out", "--only", "flagged", "--fields", "author.name,view"
    )
    (row,) = pq.read_table("out/a.parquet").drop_columns("hate_score").to_pylist()
    assert list(row.items()) == [("author.name", "wren"), ("view", "x"), ("hate_flag", True)]


THREADS = [
    {
        "id": 1,
        "author": "fern",
        "text": FINE,
        "at": WHEN,
        "replies": [
            {
                "id": 2,
                "author": "troll",
                "text": HATE,
                "at": WHEN,
                "likes": 3,
                "replies": [{"id": 3, "text": FINE}],
            }
        ],
    },
    {"id": 4, "author": "moss", "text": FINE, "at": None, "replies": []},
]


def test_replies_are_records_as_in_jsonl_so_an_authors_exemption_is_theirs_alone(command):
    source = write("a.parquet", parquet(pa.Table.from_pylist(THREADS)))
    rules = write("staff.toml", '[[allow]]\nname = "staff"\nfield = "author"\nwords = ["fern"]')
    run = command("scan", source, "--rules", rules, "--only", "clean", "--source")
    assert [each["hate_source"][-1] for each in run.records] == ["1", "3", "4"]
    assert b"vermin" not in run.out
    command("scan", source, "--rules", rules, "-o", "b.parquet")
    assert pq.read_table("b.parquet").drop_columns(
        ["text", "hate_score", "hate_reason"]
    ).to_pydict() == {
        "id": [1, 2, 3, 4],
        "author": ["fern", "troll", None, "moss"],
        "at": [WHEN, WHEN, None, None],
        "replies": [[], [], None, []],
        "likes": [None, 3, None, None],
        "hate_flag": [False, True, False, False],
    }
    command("scan", source, "--only", "flagged", "--fields", "id", "-o", "c.parquet")
    assert pq.read_table("c.parquet")["id"].to_pylist() == [2]


@pytest.mark.parametrize("keyed", [False, True])
def test_a_pages_comments_keep_their_types_and_its_ids(keyed, command):
    comment = pa.struct([("likes", pa.int8()), ("text", pa.string())])
    said = {"c1": (1, FINE), "c2": (2, HATE)}
    kind = pa.map_(pa.string(), comment) if keyed else pa.list_(comment)
    held = pa.array(
        [{"comments": list(said.items() if keyed else said.values())}],
        pa.struct([("comments", kind)]),
    )
    command("scan", write("a.parquet", parquet({"video": [7], "page": held})), "-o", "b.parquet")
    written = pq.read_table("b.parquet")
    assert written.select(["parent_video", "likes", "hate_flag"]).to_pydict() == {
        "parent_video": [7, 7],
        "likes": [1, 2],
        "hate_flag": [False, True],
    }
    assert written["likes"].type == pa.int8() and ("_key" in written.column_names) == keyed


@pytest.mark.parametrize(
    "body",
    [HATE.encode() + b"\0\xff", HATE.encode("utf-16"), gzip.compress(HATE.encode(), mtime=0)],
    ids=["padded", "utf-16", "gzip"],
)
def test_prose_in_a_binary_value_is_read_and_its_base64_is_not(body):
    (said, image), _ = read(parquet({"body": [body, b"\x89PNG\0\xff"]}))
    assert HATE in said.texts[0][1] and base64.b64encode(body) in said.data and not image.texts


@pytest.mark.parametrize("column", ["body", "payload"])
def test_utf_16_is_read_though_it_passes_for_utf_8(column):
    (said,), _ = read(parquet({"text": [FINE], column: [HATE.encode("utf-16-le")]}))
    assert (column, HATE) in said.texts


def int96(column, **notes):
    table = pa.table(
        {"text": [FINE], "at": column, "edits": pa.ListArray.from_arrays([0, 1], column)}
    )
    with pq.ParquetWriter(
        content := io.BytesIO(),
        table.schema,
        use_deprecated_int96_timestamps=True,
        store_schema=False,
    ) as file:
        file.write_table(table)
        file.add_key_value_metadata(notes)
    return content.getvalue()


def test_sparks_times_stay_instants_and_its_schema_does_not_hide_the_results(command):
    notes = {"org.apache.spark.version": "4", "org.apache.spark.sql.parquet.row.metadata": "{}"}
    last = dt.datetime(9999, 12, 31, tzinfo=dt.UTC)
    command("scan", write("a.parquet", int96(pa.array([last]), **notes)), "-o", "b.parquet")
    written = pq.read_table("b.parquet")
    assert written.select(["at", "edits"]).to_pylist() == [{"at": last, "edits": [last]}]
    assert written["at"].type == pa.timestamp("us", "UTC")
    assert set(pq.read_metadata("b.parquet").metadata) == {
        b"ARROW:schema",
        b"org.apache.spark.version",
    }


@pytest.mark.parametrize(
    ("time", "unit"), [("9999-12-31T00:00:00", "us"), ("2025-03-14T09:30:00.000000001", "ns")]
)
def test_other_writers_old_times_keep_their_range_or_their_digits(time, unit):
    (record,), _ = read(int96(pa.array([time]).cast(pa.timestamp(unit))))
    assert f'"at":"{time}"'.encode() in record.data


def test_the_index_of_a_parquet_folder_is_passed_over(command):
    table, footers = pa.table({"text": [HATE]}), []
    pq.write_to_dataset(table, "in", metadata_collector=footers)
    pq.write_metadata(table.schema, "in/_common_metadata")
    pq.write_metadata(table.schema, "in/_metadata", footers)
    assert command("scan", "in").flags == [True]
    assert "only lists" in command("scan", "in/_metadata", expect=4).err


def test_a_partitioned_folder_keeps_the_columns_in_its_names(command):
    for folder in ("at=10%3A00/kind=a", "at=__HIVE_DEFAULT_PARTITION__/kind=a"):
        Path("in", folder).mkdir(parents=True)
        pq.write_table(pa.table({"kind": [1], "text": [FINE]}), f"in/{folder}/part.parquet")
    command("scan", "in", "-o", "out.parquet")
    for rows in (pq.read_table("out.parquet").to_pylist(), command("scan", "in").records):
        assert [(row["kind"], row["at"]) for row in rows] == [(1, "10:00"), (1, None)]
    command("scan", "in", "--output-dir", "out")
    assert "at" not in pq.read_schema("out/at=10%3A00/kind=a/part.parquet").names


@pytest.mark.parametrize("to", ["parquet", "xlsx"])
def test_a_number_keeps_its_digits(to, command):
    numbers = {
        "a": "12345678901234567890.12",
        "b": "1e-400",
        "c": "0.30000000000000004",
        "d": "1.5e300",
    }
    fields = "".join(f',"{name}":{number}' for name, number in numbers.items())
    command("scan", write("a.jsonl", f'{{"text":"hi"{fields}}}\n'), "-o", f"b.{to}")
    (record,) = command("scan", f"b.{to}").records
    assert [decimal.Decimal(str(record[name])) for name in numbers] == [
        *map(decimal.Decimal, numbers.values())
    ]
    assert to == "xlsx" or record["c"] == 0.1 + 0.2


def test_text_that_is_unmarked_or_not_utf8_is_read():
    assert texts(parquet({"text": [HATE.encode(), b"caf\xe9 time", b""]})) == [
        HATE,
        "café time",
        "",
    ]


def test_joined_columns_that_no_type_holds_become_text(command):
    first = {
        "id": pa.array([2**63], pa.uint64()),
        "at": pa.array([WHEN], pa.timestamp("ns")),
        "price": [decimal.Decimal("1.50")],
        "votes": pa.array([1], pa.uint64()),
    }
    second = {"id": [-1], "at": [WHEN.replace(year=9999)], "price": [0.1], "votes": [-2]}
    for name, columns in ("a.parquet", first), ("b.parquet", second):
        write(name, parquet(columns | {"text": [FINE]}))
    command("scan", "a.parquet", "b.parquet", "-o", "c.parquet")
    assert pq.read_table("c.parquet", columns=list(first)).to_pydict() == {
        "id": [str(2**63), "-1"],
        "at": ["2025-03-14T09:30:00", "9999-03-14T09:30:00"],
        "price": ["1.50", "0.1"],
        "votes": [1, -2],
    }


def test_json_columns_get_the_type_that_loses_nothing(command, monkeypatch):
    monkeypatch.setattr("hatefilter.records.batch.BATCH_RECORDS", 1)
    first = {"text": FINE, "id": 2**60, "share": 1, "mixed": 1, "long": 2**60 + 1, "tags": [1]}
    second = {"text": "half \ud83d", "share": 0.5, "mixed": "a", "long": 0.5, "late": True}
    command("scan", write("a.jsonl", jsonl(first, second)), "-o", "b.parquet")
    assert pq.read_table("b.parquet").drop_columns(["hate_score", "hate_flag"]).to_pydict() == {
        "text": [FINE, "half \ufffd"],
        "id": [2**60, None],
        "share": [1.0, 0.5],
        "mixed": ["1", "a"],
        "long": [str(2**60 + 1), "0.5"],
        "tags": ["[1]", None],
        "late": [None, True],
    }


def test_inputs_with_other_columns_join(command):
    write("a.parquet", parquet(TYPED))
    write("b.parquet", parquet({"body": [FINE], "small": [1000], "votes": ["none"]}))
    write("c.csv", f"body,note\n{FINE},007\n")
    command("scan", "a.parquet", "b.parquet", "c.csv", "-o", "d.parquet")
    written = pq.read_table("d.parquet").to_pydict()
    assert written["small"] == [None, -3, 1000, None]
    assert written["votes"] == [None, "[1,null]", "none", None]
    assert written["note"] == [None, None, None, "007"]


def test_a_file_without_rows_keeps_its_columns(command):
    command("scan", write("a.parquet", parquet(TYPED.slice(0, 0))), "-o", "b.parquet")
    assert pq.read_schema("b.parquet").names == [*TYPED.column_names, "hate_score", "hate_flag"]


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:-9], lambda whole: whole.replace(b"vermin", b"kitten")]
)
def test_damage_fails_and_publishes_nothing(damage, command):
    content = damage(parquet(TYPED, compression="none", write_page_checksum=True))
    run = command("scan", write("a.parquet", content), "-o", "b.parquet", expect=4)
    assert "a.parquet: the Parquet file is damaged" in run.err and not Path("b.parquet").exists()


def test_damaged_statistics_do_not_end_the_process():
    content = parquet({"text": [FINE, None, None]})
    histogram = b"\x26\x04\x02"  # Thrift's list of two nulls and one value
    assert histogram in content
    with pytest.raises(InputError, match="damaged"):
        read(content.replace(histogram, b"\x16\x84\x02"))


def test_one_long_text_in_every_row_is_refused_before_it_fills_memory(monkeypatch):
    monkeypatch.setattr("hatefilter.formats.origin.FREE_BYTES", 0)
    column = pa.DictionaryArray.from_arrays([0] * 100_000, ["so " * 1_000_000])
    content = parquet({"text": column}, store_schema=False, dictionary_pagesize_limit=1 << 24)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(content, text_fields=("other",))


@pytest.mark.parametrize(("suffix", "extra"), [("parquet", "parquet"), ("xlsx", "excel")])
def test_a_missing_extra_prints_its_install_command(suffix, extra, command, monkeypatch):
    source, written = write("a.jsonl", jsonl(FINE)), f"b.{suffix}"
    command("scan", source, "-o", written)
    monkeypatch.setattr("hatefilter.formats.format.find_spec", lambda name: None)
    install = f'{shlex.quote(sys.executable)} -m pip install ".[{extra}]"'
    assert install in command("scan", written, expect=4).err
    assert install in command("scan", source, "-o", written, expect=2).err


def test_a_page_that_memory_cannot_hold_fails_only_its_file(monkeypatch):
    def claim_too_much(*arguments, **options):
        raise pa.ArrowMemoryError

    monkeypatch.setattr(pq.ParquetFile, "iter_batches", claim_too_much)
    with pytest.raises(InputError, match="more memory than is free"):
        read(parquet({"text": [FINE]}))
