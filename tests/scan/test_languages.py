"""Other languages are unscored and counted, and `--language` names them."""

import pytest
from helpers import FINE, FRENCH, GERMAN, HATE, jsonl, load, write

from hatefilter import Filter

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
    assert counts("other_language", "language") == (2, True)


@pytest.mark.parametrize("options", [(), ("--english-only",)])
def test_a_record_with_an_unread_text_is_never_clean(command, comments, options):
    run = command("scan", comments, *options, "--harms", *SUMMARY)
    assert run.flags == [False, True, None, None, False, None]
    assert ("2 of 6 records are not in English" in run.err) == (not options)
    assert set(run.records[2].values()) == {GERMAN, None}
    assert counts("read", "scored", "unscored", "other_language") == (6, 3, 3, 2)
    clean = command("scan", comments, *options, "--only", "clean").records
    assert [each["text"] for each in clean] == [FINE, "👍"]


def test_neither_a_long_code_nor_a_signature_makes_foreign_text_clean(command):
    cantonese, signed = (
        "佢哋聽日唔得閒 所以我哋唔去飲茶喇。",
        f"{GERMAN} " * 36 + "Sent from my iPhone",
    )
    source = write("in.jsonl", jsonl(cantonese, signed))
    run = command("scan", source, "--language", "--threshold", 1, *SUMMARY)
    assert run.flags == [None, None] and counts("other_language", "unscored") == (2, 2)
    assert [each["hate_language"] for each in run.records] == [None, "de"]


def test_foreign_text_does_not_lift_a_flag(command):
    source = write("in.jsonl", jsonl({"title": HATE, "selftext": GERMAN}, f"{GERMAN} {HATE}"))
    assert command("scan", source).flags[0] is True
    assert command("scan", source, "--threshold", 0).flags == [True, True]


@pytest.mark.parametrize(("foreign", "warns"), [(0, False), (20, False), (21, True)])
def test_a_plain_scan_warns_from_more_than_a_fifth(command, foreign, warns):
    source = write("in.jsonl", jsonl(*[FINE] * (100 - foreign), *[FRENCH] * foreign, ""))
    run = command("scan", source, *SUMMARY)
    assert counts("other_language", "scored") == (foreign, 100 - foreign)
    assert ("not in English" in run.err) == warns == bool(run.err)


def test_house_rules_apply_to_any_language(command):
    rules = write("rules.toml", '[[block]]\nname = "weather"\nwords = ["wetter"]\n')
    source = write("in.jsonl", jsonl(GERMAN, FRENCH))
    assert command("scan", source, "--rules", rules).flags == [True, None]


def test_the_library_leaves_another_language_unscored():
    verdicts = Filter().judge([FINE, GERMAN, HATE])
    assert verdicts["hate_flag"].to_list() == [False, None, True]


def test_the_counts_add_up_over_a_folder_and_skipped_files_add_nothing(command):
    write("in/a.jsonl", jsonl(GERMAN, GERMAN, FINE))
    write("in/b.csv", f"text\n{FRENCH}\n" + f"{FINE}\n" * 9)
    run = command("scan", "in", "--output-dir", "out", *SUMMARY)
    assert [each["other_language"] for each in load("summary.json")["inputs"]] == [2, 1]
    assert counts("other_language") == (3,) and "a.jsonl" in run.err and "b.csv" not in run.err
    write("in/c.jsonl", jsonl(FRENCH))
    run = command("scan", "in", "--output-dir", "out", *SUMMARY)
    assert counts("other_language") == (1,) and "a.jsonl" not in run.err


def test_check_tells_of_another_language(command):
    shown = command("check", GERMAN, "--language").out.decode()
    assert shown.startswith("unscored") and "another language" in shown and ":  de" in shown
