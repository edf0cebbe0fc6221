"""A hateful sentence at any place in any container is scored, or else nothing passes for clean."""

import csv
import gzip
import io
import json
import random
from pathlib import Path

import pyarrow as pa
import pytest
from helpers import FINE, HATE, jsonl, write
from test_archives import script, tarred, zipped
from test_parquet import parquet
from test_xlsx import workbook
from test_xml import wxr

from hatefilter.errors import InputError
from hatefilter.formats.options import ReadOptions
from hatefilter.scan.inputs import list_inputs
from hatefilter.scan.summary import InputReport

STEMS = (
    "a users groups channels settings metadata activity/reviews account/user Takeout/Keep/a".split()
)
TITLES = ["Sheet2", "Notes", "About", "Read me", "Summary", "Totals"]
COLUMNS = ["text", "review", "note", "Q1", "score", "said"]
STAMPS = [
    "3/14/25, 9:00 PM - ",
    "[14.03.25, 09:00:01] ",
    "5/17/15, 2:10:05 PM: ",
    "2024-03-05 15 h 04 - ",
]


def rows(chance):
    """With the sentence in a cell, above the header, or in a table that has none."""
    header = ["id", *chance.sample(COLUMNS, chance.randint(1, 3))]
    fillers = [chance.choice([FINE, "lol", "7", ""]) for _ in header[1:]]
    found = [[str(number), *fillers] for number in range(chance.randint(1, 6))]
    if chance.random() < 0.2:
        return [[HATE], *[[]] * chance.randrange(2), header, *found]
    chance.choice(found)[chance.randrange(len(header))] = HATE
    return [header, *found] if chance.random() < 0.7 else found


def table(chance):
    csv.writer(content := io.StringIO(), delimiter=chance.choice(",;\t")).writerows(rows(chance))
    return chance.choice([".csv", ".tsv", ".txt"]), content.getvalue()


def book(chance):
    sheets = [(chance.choice(TITLES), rows(chance)), ("March", [["text"], [FINE]])]
    return ".xlsx", workbook(**dict(chance.sample(sheets, 2)))


def columns(chance):
    value = chance.choice(
        [
            HATE,
            HATE.encode() + b"\0\xff",
            HATE.encode("utf-16"),
            gzip.compress(HATE.encode(), mtime=0),
        ]
    )
    for _ in range(chance.randrange(3)):
        value = chance.choice(
            [[value], {chance.choice(COLUMNS): value}, [{"id": 1, "text": value}]]
        )
    row = {"body": FINE, chance.choice([*COLUMNS, "replies"]): value}
    return ".parquet", parquet(pa.Table.from_pylist([row]))


def chat(chance):
    stamp = chance.choice([*STAMPS, "[09:00] ", "=" * 30 + "\n", "Ivo wrote: ", ""])
    lines = [f"{stamp}Ivo: {FINE}"] * 4
    opening, end = chance.choice(["", stamp, f"{stamp}Ivo: "]), chance.choice(["", ": ok"])
    lines.insert(chance.randrange(5), opening + HATE + end)
    return chance.choice([".txt", ".log", ""]), "\n".join(lines)


def xml(chance):
    stray = chance.choice("\0\b\ufffe\uffff")
    return ".xml", wxr(*(f"<![CDATA[{each}]]>" for each in chance.sample([stray, HATE, FINE], 3)))


def x_archive(chance):
    kind = chance.choice(["tweets", "tweetdeck", "periscope_comments_made_by_user", "moment"])
    return ".js", script(kind, {"item": {chance.choice(COLUMNS): HATE}})


def document(chance):
    record = {"id": 1, chance.choice(COLUMNS): HATE}
    return ".json", json.dumps(chance.choice([record, [record]]))


def is_accounted_for(folder):
    batches = []
    try:
        for item in list_inputs([folder]):
            if source := item.open(ReadOptions(), InputReport(path=item.path)):
                source.read(batches.append)
    except InputError:
        return True
    records = [record for batch in batches for record in batch.records]
    return any(HATE in str(record.texts or record.data) for record in records) or any(
        HATE in reject.raw for batch in batches for reject in batch.rejects
    )


@pytest.mark.parametrize("hide", [table, book, columns, chat, xml, x_archive, document])
def test_the_sentence_is_scored_unscored_or_refused(hide):
    chance = random.Random(hide.__name__)
    for case in range(20 if hide is book else 50):
        suffix, content = hide(chance)
        files = {chance.choice(STEMS) + suffix: content, "fine.jsonl": jsonl(FINE)}
        for _ in range(chance.randrange(3)):
            files = {"a.zip": zipped(files)} if chance.random() < 0.5 else {"a.tar": tarred(files)}
        for name, each in files.items():
            write(Path(str(case), name), each)
        assert is_accounted_for(str(case)), (case, list(files), suffix, content)
