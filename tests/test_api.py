"""`Filter` gives what the command gives."""

import gzip
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pytest
from helpers import (
    FINE,
    GERMAN,
    HATE,
    INSULT,
    ROOT,
    SAMPLES,
    THREAT,
    jsonl,
    numbered,
    wait_until,
    write,
)

from hatefilter import Filter, HatefilterError, MalformedRecordWarning

TEXTS = [HATE, FINE, None, THREAT, " ", "[deleted]", GERMAN, INSULT]


@pytest.fixture(scope="module")
def plain():
    return Filter(device="cpu")


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ({"mode": "strict", "english_only": True}, "--mode strict --english-only"),
        ({"threshold": 0.3, "recheck": True}, "--threshold 0.3 --recheck"),
        (
            {"harms": True, "flag_on": {"threat": None, "insult": 0.5}, "target": True}
            | {"language": True, "explain": True},
            "--harms --flag-on threat --flag-on insult=0.5 --target --language --explain",
        ),
    ],
    ids=["modes", "recheck", "all fields"],
)
def test_both_methods_give_what_the_command_gives(command, options, arguments):
    path = write("in.jsonl", jsonl(*({"text": text} for text in TEXTS)))
    expected = command("scan", path, *arguments.split()).records
    comments = Filter(**options)
    assert list(comments.scan(path)) == expected
    frame = comments.judge(TEXTS)
    assert ["text", *frame.columns] == list(expected[0])
    assert frame.to_dicts() == [{name: row.get(name) for name in frame.columns} for row in expected]
    assert comments.judge([]).schema == comments.judge([None]).schema == frame.schema


@pytest.mark.parametrize(
    "column",
    [
        pl.Series(TEXTS),
        pl.Series(TEXTS, dtype=pl.Categorical),
        pd.Series(TEXTS, index=range(len(TEXTS), 0, -1)),
        pd.Series(TEXTS, dtype="string"),
        pl.Series(TEXTS).to_arrow(),
        iter(TEXTS),
    ],
    ids=lambda column: type(column).__module__,
)
def test_a_column_is_judged_as_its_list(plain, column):
    frame = plain.judge(column)
    assert frame.equals(plain.judge(TEXTS))
    assert frame["hate_flag"].to_list()[:3] == [True, False, None]


@pytest.mark.parametrize(
    "texts",
    [
        HATE,
        [HATE.encode()],
        [{"text": HATE}],
        {"text": [HATE]},
        pl.DataFrame({"text": [HATE]}),
        pd.DataFrame({"text": [HATE]}),
    ],
    ids=lambda texts: type(texts).__name__,
)
def test_what_is_no_column_of_texts_is_refused(plain, texts):
    with pytest.raises(TypeError, match="Give "):
        plain.judge(texts)


@pytest.mark.parametrize(
    "options",
    [{"mode": "loose"}, {"threshold": 50}, {"flag_on": "rude"}, {"device": "tpu"}, {"jobs": 0}],
    ids=str,
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(HatefilterError, match=next(iter(options)).replace("_", "-")):
        Filter(**options)


def test_threads_share_one_filter(plain, monkeypatch):
    monkeypatch.setattr("hatefilter.scan.batching.BATCH_SIZE", 2000)
    lists = [[f"{text} w{n}x{each}" for n in range(20) for text in (HATE, FINE)] for each in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(plain.judge, lists))
    monkeypatch.undo()
    assert pl.concat(together).equals(plain.judge([text for each in lists for text in each]))


def test_a_folder_of_mixed_formats_comes_out_as_from_the_command(plain, command):
    write("in/a.csv", (SAMPLES / "comments.csv").read_bytes())
    write("in/b.jsonl.gz", gzip.compress(numbered(20)))
    expected = command("scan", "in", "--to", "jsonl", "--only", "flagged", "--source").records
    assert expected and list(plain.scan("in", only="flagged", source=True)) == expected


def test_reading_options_are_obeyed(plain):
    path = write("in.txt", f"a|b\n{HATE}|{FINE}\n")
    (record,) = plain.scan(path, text_field="b", delimiter="|", input_format="csv")
    assert (record["a"], record["hate_flag"]) == (HATE, False)


def test_fields_keeps_only_those_of_the_records_own(plain):
    first = next(plain.scan(SAMPLES / "comments.csv", fields=["author", "id"]))
    assert [*first] == ["author", "id", "hate_score", "hate_flag"]
    with pytest.raises(HatefilterError, match="author"):
        list(plain.scan(SAMPLES / "comments.csv", fields="auther"))


def test_malformed_records_are_warned_of_or_handed_over(plain):
    path = write("in.jsonl", jsonl(FINE, FINE) + b'{"text": "torn\n' * 12 + jsonl(HATE))
    with pytest.warns(MalformedRecordWarning) as caught:
        assert [record["hate_flag"] for record in plain.scan(path)] == [False, False, True]
    assert "in.jsonl: line 3" in str(caught[0].message) and caught[0].filename == __file__
    assert "12 malformed" in str(caught[-1].message)
    rejects = []
    with warnings.catch_warnings(action="error"):
        assert len(list(plain.scan(path, on_malformed=rejects.append))) == 3
    assert [(each.line, each.raw) for each in rejects] == [
        (line, '{"text": "torn') for line in range(3, 15)
    ]


def test_an_input_that_cannot_be_read_raises(plain):
    with pytest.raises(HatefilterError, match="no such file"):
        plain.scan("missing.jsonl")
    with pytest.raises(HatefilterError, match=r"cut\.jsonl\.gz"):
        list(plain.scan(write("cut.jsonl.gz", gzip.compress(numbered(50))[:-20])))
    with pytest.raises(HatefilterError, match=r"ids\.jsonl: no record has"):
        list(plain.scan(write("ids.jsonl", jsonl({"id": 1}, {"id": 2}))))


def test_a_scan_that_is_left_early_leaves_no_thread(plain, monkeypatch):
    monkeypatch.setattr("hatefilter.records.batch.BATCH_RECORDS", 10)
    before = set(threading.enumerate())
    records = plain.scan(write("in.jsonl", numbered(300)))
    assert next(records)["id"] == 0
    records.close()
    wait_until(lambda: set(threading.enumerate()) <= before, 30)


def test_a_rule_on_a_field_that_no_record_has_is_warned_of():
    rules = write("rules.toml", '[[allow]]\nname = "staff"\nfield = "auther"\nwords = ["fern"]\n')
    with pytest.warns(UserWarning, match="'auther', which no record has.*author"):
        list(Filter(rules=rules).scan(write("in.jsonl", jsonl({"author": "ash", "text": FINE}))))


def test_the_scorer_gives_the_filters_scores_and_calls_no_other_language_clean(plain, scorer):
    scores = pl.Series(scorer.score(TEXTS), nan_to_null=True).to_list()
    assert scores == plain.judge(TEXTS)["hate_score"].to_list()
    assert scores[TEXTS.index(GERMAN)] is None


def test_importing_the_package_loads_no_heavy_library():
    check = "import sys, hatefilter; assert not {'numpy', 'polars'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT).returncode == 0
