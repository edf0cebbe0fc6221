"""`--language`, `--english-only`, and the count of other languages without them."""

import numpy as np
import pytest
from helpers import FINE, FRENCH, GERMAN, HATE, jsonl, load, write

from hatefilter.scan.census import COUNTED_RECORDS, MANY_INPUTS, sample_weights

TWO_TEXTS = {"title": FINE, "selftext": GERMAN}
SUMMARY = ("--summary", "summary.json")


def counts(*names):
    return tuple(map(load("summary.json").get, names))


@pytest.fixture
def comments():
    return write("in.jsonl", jsonl(FINE, HATE, GERMAN, TWO_TEXTS, "👍", ""))


def test_language_names_it_and_changes_no_score(command, comments):
    run = command("scan", comments, "--language", *SUMMARY)
    records = run.records
    assert [each.pop("hate_language") for each in records] == ["en", "en", "de", "de", None, None]
    assert records == command("scan", comments).records
    assert counts("other_language", "language") == (2, True) and not run.err


def test_a_record_with_an_unread_text_is_never_clean(command, comments):
    run = command("scan", comments, "--english-only", "--harms", *SUMMARY)
    assert run.flags == [False, True, None, None, False, None] and not run.err
    assert set(run.records[2].values()) == {GERMAN, None}
    assert counts("read", "scored", "unscored", "other_language") == (6, 3, 3, 2)
    clean = command("scan", comments, "--english-only", "--only", "clean").records
    assert [each["text"] for each in clean] == [FINE, "👍"]


def test_neither_a_long_code_nor_a_signature_makes_foreign_text_clean(command):
    cantonese, signed = (
        "佢哋聽日唔得閒 所以我哋唔去飲茶喇。",
        f"{GERMAN} " * 36 + "Sent from my iPhone",
    )
    source = write("in.jsonl", jsonl(cantonese, signed))
    run = command("scan", source, "--english-only", "--language", "--threshold", 1, *SUMMARY)
    assert run.flags == [None, None] and counts("other_language", "unscored") == (2, 2)
    assert [each["hate_language"] for each in run.records] == [None, "de"]


def test_foreign_text_does_not_lift_a_flag(command):
    source = write("in.jsonl", jsonl({"title": HATE, "selftext": GERMAN}, f"{GERMAN} {HATE}"))
    assert command("scan", source, "--english-only").flags == command("scan", source).flags
    assert command("scan", source, "--english-only", "--threshold", 0).flags == [True, True]


@pytest.mark.parametrize(("foreign", "warns"), [(0, False), (20, False), (21, True)])
def test_a_plain_scan_warns_from_more_than_a_fifth(command, foreign, warns):
    source = write("in.jsonl", jsonl(*[FINE] * (100 - foreign), *[FRENCH] * foreign, ""))
    run = command("scan", source, *SUMMARY)
    assert counts("other_language", "scored") == (foreign, 100)
    assert ("--english-only" in run.err) == warns == bool(run.err)


def test_a_large_input_is_estimated_from_all_of_its_length(command):
    source = write("in.jsonl", jsonl(*[FINE] * 3000, *[FINE, GERMAN] * 3000))
    command("scan", source, "-o", "out.jsonl", *SUMMARY)
    assert load("summary.json")["other_language"] == pytest.approx(3000, rel=0.15)


def test_the_sample_is_whole_at_first_and_then_small_and_even():
    weights = sample_weights(np.arange(1, 2**20 + 1))
    assert (weights[:COUNTED_RECORDS] == 1).all() and weights.sum() == len(weights)
    assert np.count_nonzero(weights) < 0.006 * len(weights)
    assert weights[::2].sum() == pytest.approx(len(weights) / 2, rel=0.05)


def test_the_counts_add_up_over_a_folder_and_skipped_files_add_nothing(command):
    write("in/a.jsonl", jsonl(GERMAN, GERMAN, FINE))
    write("in/b.csv", f"text\n{FRENCH}\n" + f"{FINE}\n" * 9)
    run = command("scan", "in", "--output-dir", "out", *SUMMARY)
    assert [each["other_language"] for each in load("summary.json")["inputs"]] == [2, 1]
    assert counts("other_language") == (3,) and "a.jsonl" in run.err and "b.csv" not in run.err
    write("in/c.jsonl", jsonl(FRENCH))
    run = command("scan", "in", "--output-dir", "out", *SUMMARY)
    assert counts("other_language") == (1,) and "a.jsonl" not in run.err


def test_a_foreign_file_among_many_is_counted_whole(command):
    for number in range(MANY_INPUTS):
        write(f"in/{number}.jsonl", jsonl(*[FINE] * 30))
    write("in/mixed.jsonl", jsonl(*[FINE] * 19, *[GERMAN] * 11))
    run = command("scan", "in", "-o", "out.jsonl", *SUMMARY)
    assert counts("other_language") == (11,) and run.err.count(".jsonl") == 1


def test_check_tells_of_another_language(command):
    assert "--english-only" in command("check", GERMAN).err
    shown = command("check", GERMAN, "--english-only", "--language").out.decode()
    assert shown.startswith("unscored") and "another language" in shown and ":  de" in shown
