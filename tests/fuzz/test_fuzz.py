"""A short run of the fuzzer, and proof that it would notice a fault."""

import tarfile
from pathlib import Path
from random import Random

import pytest

from fuzz import samples
from fuzz.cases import run_case
from fuzz.packing import parquet, tarred, zipped
from fuzz.reading import read
from fuzz.targets import TARGETS
from hatefilter.formats.options import ReadOptions
from hatefilter.records.batch import Collector


@pytest.mark.parametrize("target", TARGETS)
def test_no_traceback_hang_or_lost_record(target):
    for number in range({"text": 300, "rules": 25}.get(target, 60)):
        run_case(target, number, Path("input"))


def test_undamaged_samples_are_read_whole():
    contents = {each.name: each.content for each in samples.TEXT_SAMPLES}
    for name, content in (contents | {"a.xlsx": zipped(samples.WORKBOOK)}).items():
        outcome = read(name, content, ReadOptions(), 100)
        scored = samples.SENTENCE.findall(str([record.texts for record in outcome.records]))
        assert (scored, outcome.rejects, outcome.is_refused) == (samples.SENTENCES, [], False), name


def test_a_file_that_has_an_ending_is_refused_wherever_it_is_cut():
    contents = {each.name: each.content for each in samples.TEXT_SAMPLES}
    members = {name: contents[name] for name in ("flat.jsonl", "plain.csv")}
    files = {name: contents[name] for name in ("wordpress.xml", "disqus.xml", "tweets.js")} | {
        "a.zip": zipped(members),
        "a.tar": tarred(members, tarfile.PAX_FORMAT),
        "a.xlsx": zipped(samples.WORKBOOK),
        "a.parquet": parquet(Random(0)),
    }
    for name, content in files.items():
        for length in range(len(content) - 1, 30, -17):
            assert read(name, content[:length], ReadOptions(), 4096).is_refused, (name, length)


def test_a_reader_that_drops_its_rejects_is_caught(monkeypatch):
    monkeypatch.setattr(Collector, "reject", lambda *arguments: None)
    with pytest.raises(AssertionError, match="is lost"):
        for number in range(1000):
            run_case("text", number, Path("input"))


def test_a_sheet_that_its_workbook_does_not_list_is_counted():
    book = samples.WORKBOOK["xl/workbook.xml"].replace(b'<sheet name="March"', b'name="March"')
    content = zipped(samples.WORKBOOK | {"xl/workbook.xml": book})
    outcome = read("a.xlsx", content, ReadOptions(), 4096)
    assert (len(outcome.records), outcome.passed_over) == (1, 1)
