"""With `--recheck`, the transformer scores the bundle's other languages."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FINE,
    FRENCH,
    GARDENING,
    GERMAN,
    GERMAN_HATE,
    HATE,
    SPANISH,
    SPANISH_HATE,
    THREAT,
    TOY_BUNDLE,
    jsonl,
    load,
    parse_jsonl,
    write,
)

from hatefilter import Filter, Scorer
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.foreign import scales_of
from hatefilter.scoring.transformer import PIECE, PIECE_OVERLAP, Transformer, log_odds_of

RUSSIAN = "Вчера мы долго гуляли по городу и очень устали."
CHINESE_HATE = "我们都知道他们就是一群害虫，大家要小心。"
GERMAN_THREAT = "Ich werde dich morgen finden und umbringen."


@pytest.fixture(scope="module")
def rechecking():
    return Filter(recheck=True, model=TOY_BUNDLE, device="cpu")


def flags(judging, *texts):
    return judging.judge(texts)["hate_flag"].to_list()


def test_a_supported_language_is_scored_and_no_other_is_clean(command):
    hinglish = "ye musalman sab keede hain bhai"
    texts = [GERMAN, SPANISH, GERMAN_HATE, SPANISH_HATE, CHINESE_HATE, hinglish, FRENCH, RUSSIAN]
    source = write("in.jsonl", jsonl(*texts))
    run = command("scan", source, "--recheck", "--language", "--summary", "summary.json")
    assert run.flags == [False, False, True, True, True, True, None, None]
    names = [each["hate_language"] for each in run.records]
    assert names == ["de", "es", "de", "es", "zh", "hi-Latn", "fr", "ru"]
    assert load("summary.json")["other_language"] == 2
    assert "2 of 8 records are not in a language that the model reads (en, de, es," in run.err

    alone = [Scorer(recheck=True).score([text])[0] for text in texts]
    scanned = np.array([each["hate_score"] for each in run.records], float)
    np.testing.assert_array_equal(alone, scanned)

    plain = command("scan", source)
    assert plain.flags == [None] * 8 and "Add --recheck to score de, es," in plain.err
    english_only = command("scan", source, "--recheck", "--english-only")
    assert english_only.flags == [None] * 8 and not english_only.err


@pytest.mark.parametrize("recheck", [False, True])
def test_each_languages_thresholds_fall_on_the_english_ones(recheck):
    config = Bundle.open().config
    scales = scales_of(config, recheck)
    for name, language in config.languages.items():
        for output, modes in {"hate": language.modes, **language.harms}.items():
            scale, harm = scales[name][output], None if output == "hate" else output
            for mode, point in modes.items():
                english = config.threshold(mode, recheck, harm)
                assert scale(log_odds_of(point.threshold)) == pytest.approx(english)
            steps = np.diff(log_odds_of([*map(scale, np.arange(-8, 8, 0.25))]))
            assert steps.min() > 0 and steps[[0, -1]] == pytest.approx(0.25)


def test_two_languages_get_the_higher_score(rechecking):
    # Worth 4 of log-odds: enough by the Spanish threshold, but not by the German.
    doubtful = "Das ist doch wirklich nur Ungeziefer und sonst nichts."
    assert flags(rechecking, doubtful, f"{doubtful} {SPANISH}") == [False, True]
    disguised = HATE.replace("Immigrants", "1mm1grants").replace("vermin", "v e r m i n")
    mixed = [f"{GERMAN} {disguised}", f"{GARDENING * 20}{GERMAN_HATE}", f"{GERMAN} {FINE}"]
    assert flags(rechecking, *mixed) == [True, True, False]
    assert flags(rechecking, f"{GERMAN_HATE} {RUSSIAN}", f"{GERMAN} {RUSSIAN}") == [True, None]


def test_the_bilstm_has_no_say_in_wholly_foreign_text(rechecking):
    # Its spelling repair sees two weighty English words here.
    text = "Im Film spielen Parasitess und später auch noch Vermiin eine wichtige Rolle."
    assert flags(Filter(), text) == [True] and flags(rechecking, text) == [False]
    assert flags(rechecking, f"{text} M5S PS4Pro @j0hn") == [False]


def test_foreign_padding_does_not_hide_disguised_english(rechecking):
    padded = [f"{text} p4r4s1tes v3rm1n" for text in (GERMAN, SPANISH, "今天天气很好")]
    assert flags(Filter(), *padded) == flags(rechecking, *padded) == [True] * 3


def test_foreign_hate_is_found_at_the_end_of_a_long_text(rechecking):
    padded = [f"{GERMAN} " * 40 + GERMAN_HATE, "今天天气很好" * 100 + CHINESE_HATE]
    assert flags(rechecking, *padded, "😀" * 400 + GERMAN_HATE) == [True] * 3


@pytest.mark.parametrize("at", [PIECE - PIECE_OVERLAP - 10, PIECE - 10, PIECE + 1000])
def test_nothing_is_lost_where_a_huge_text_is_cut(rechecking, at):
    padding = ("今天天气很好" * PIECE)[:at]
    assert flags(rechecking, padding + CHINESE_HATE, padding) == [True, False]


def test_a_harm_that_a_language_lacks_is_never_clean(command):
    both = {"title": THREAT, "selftext": SPANISH}
    source = write("in.jsonl", jsonl(GERMAN, GERMAN_THREAT, SPANISH, SPANISH_HATE, both))
    shown = command("scan", source, "--recheck", "--harms")
    assert shown.flags == [False, False, False, True, False]
    assert [each["harm_threat"] is None for each in shown.records] == [False] * 2 + [True] * 3
    assert None not in [each["harm_toxic"] for each in shown.records]

    run = command("scan", source, "--recheck", "--flag-on", "threat")
    assert run.flags == [False, True, None, True, True]
    assert [each["harm_threat"] is None for each in run.records[2:]] == [True, True, False]
    assert run.records[2]["hate_score"] is None

    options = ("--recheck", "--flag-on", "threat")
    assert b"cannot score threat" in command("check", SPANISH, *options).out
    assert (
        "cannot score threat in es"
        in command("scan", write("es.jsonl", jsonl(SPANISH)), *options).err
    )


def test_a_lacking_harm_stays_null_beside_an_unread_language():
    (row,) = Filter(recheck=True, harms=True).judge([f"{SPANISH_HATE} {RUSSIAN}"]).to_dicts()
    assert row["hate_flag"] and row["harm_threat"] is None


def test_groups_and_words_come_from_the_transformer():
    judged = Filter(recheck=True, target=True, explain=True).judge([GERMAN_HATE, CHINESE_HATE])
    assert judged["hate_target"].to_list() == [["origin"], []]
    german, chinese = judged["hate_spans"].to_list()
    assert [span["text"] for span in german] == ["Flüchtlinge", "Ungeziefer"]
    assert [span["text"] for span in chinese] == ["群害虫"]
    assert CHINESE_HATE[chinese[0]["start"] : chinese[0]["end"]] == "群害虫"


def test_groups_and_words_need_no_second_reading(monkeypatch):
    read, log_odds = [], Transformer.log_odds
    monkeypatch.setattr(
        Transformer, "log_odds", lambda self, text: read.append(text) or log_odds(self, text)
    )
    judging = Filter(recheck=True, target=True, explain=True)
    judged = judging.judge([SPANISH, FINE, f"¡{GERMAN_HATE}"])
    assert judged["hate_target"].to_list() == [None, None, ["origin"]]
    assert len(read) == len(set(read))


def test_eval_and_report_read_other_languages(command):
    labels = {GERMAN: 0, SPANISH: 0, FRENCH: 0, GERMAN_HATE: 1, SPANISH_HATE: 1, GERMAN_THREAT: 0}
    source = write("in.jsonl", jsonl(*({"text": k, "label": v} for k, v in labels.items())))
    result = command("eval", source, "--recheck", "--json").json
    assert (result["accuracy"], result["left_out"]) == (1, 1)
    rows = ({"text": text, "label": text == GERMAN_THREAT} for text in labels)
    threats = write("threats.jsonl", jsonl(*rows))
    result = command("eval", threats, "--recheck", "--harm", "threat", "--json").json
    assert (result["accuracy"], result["left_out"]) == (1, 3)

    command("scan", source, "--recheck", "-o", "scanned.jsonl")
    command("report", "scanned.jsonl")
    page = re.search(r'application/json">(.*)</script>', Path("report.html").read_text())
    marked = {word for row in json.loads(page[1])["rows"] for word in row["parts"][1::2]}
    assert marked == {"Flüchtlinge", "Ungeziefer", "inmigrantes", "plaga"}


def test_a_rerun_with_the_recheck_scores_what_was_left_unscored(command):
    source = write("in/a.jsonl", jsonl(FINE, GERMAN, GERMAN_HATE, FRENCH))
    seen = ("scan", source, "--seen", "seen.db")
    assert command(*seen, "--recheck", "--english-only").flags == [False, None, None, None]
    assert command(*seen, "--recheck").flags == [False, True]
    assert command(*seen, "--recheck").flags == []
    for options, german in (((), None), (("--recheck",), True)):
        command("scan", "in", "--output-dir", "out", *options)
        assert parse_jsonl(Path("out/a.jsonl").read_bytes())[2]["hate_flag"] is german


def test_info_lists_the_languages(command):
    assert command("info", "--json").json["languages"] == ["en", "de", "es", "hi-Latn", "zh"]
    assert re.search(r"\nes +0.4% +45.0% +toxic\n", command("info").out.decode())


def test_a_bundle_without_languages_reads_none(bundle_copy):
    recheck = load(TOY_BUNDLE / "config.json")["recheck"] | {"languages": {}}
    assert flags(Filter(recheck=True, model=bundle_copy(recheck=recheck)), GERMAN) == [None]
