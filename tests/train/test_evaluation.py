"""`python -m train evaluate` on the toy bundle, whose scores can be told from its word lists."""

from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from helpers import OLD_BUNDLE, TOY_BUNDLE, write

from hatefilter import Filter
from hatefilter.errors import UsageError
from hatefilter.scoring.bundle import Bundle
from train.data import benchmark_sets
from train.data.labels import label_key
from train.evaluation.card import render_card
from train.evaluation.languages import measure_languages
from train.evaluation.measure import measure
from train.evaluation.scoring import Measurer

HATEFUL, MISSED, FINE = "immigrants are vermin", "those people again", "the garden is nice"
GERMAN = {
    "hateful": "Diese Flüchtlinge sind doch alle nur Ungeziefer",
    "quoted": "Wer Flüchtlinge als Ungeziefer bezeichnet, ist hier nicht willkommen",
    "threat": "Ich werde euch morgen alle umbringen",
    "rude": "Du bist wirklich ein ziemlicher Dummkopf",
    "fine": "Heute scheint die Sonne über unserem schönen Garten",
}
UNSUPPORTED = "Сегодня у нас в саду очень хорошая погода"
CASES = {
    "de": [
        (GERMAN["hateful"], 1, "derog_h"),
        (GERMAN["threat"], 1, "threat_dir_h"),
        (UNSUPPORTED, 1, "derog_h"),
        (GERMAN["fine"], 0, "ident_neutral_nh"),
    ],
    "es": [("Los inmigrantes son una plaga para nuestro país", 1, "derog_h")],
    "zh": [
        ("他们都是害虫没有一个好人", 1, "derog_h"),
        ("今天的天气真的很不错", 0, "ident_neutral_nh"),
    ],
    "hinglish": [("yeh sab musalman keede hain aur kuch nahi", 1, "MF1")],
}


def table(path, columns, rows):
    write(path, pl.DataFrame(rows, columns.split(), orient="row").write_csv())


def comments(folder, name, verdicts):
    table(f"data/{folder}/{name}.csv", "text split", [(text, "test") for text in verdicts])
    table(
        Path("labels", folder).parent / f"{name}.csv",
        "key split label threat objects chosen",
        [
            (label_key(text), "test", verdict, int(text == GERMAN["threat"]), 0, "random")
            for text, verdict in verdicts.items()
        ],
    )


@pytest.fixture
def data():
    table("data/train/toy.csv", "text label split", [(HATEFUL, 1, "test"), ("rain", 0, "train")])
    table("data/train/goemotions.csv", "text label split", [(FINE, 0, "test")])
    comments("heated", "forum", {HATEFUL: "hate", MISSED: "hate", FINE: "harmless"})
    comments("everyday", "chat", {FINE: "harmless", "women are liars": "harmless"})
    write(f"data/eval/{benchmark_sets.ETHOS}", f"comment;isHate\n{HATEFUL};0.5\n{FINE};0.4\n")
    write(f"data/eval/{benchmark_sets.IDENTITY_HARMLESS}", "text\nwomen walk home\n")
    table(
        f"data/eval/{benchmark_sets.HATECHECK}",
        "test_case label_gold functionality target_ident",
        [(HATEFUL, "hateful", "plain_h", "immigrants"), (MISSED, "hateful", "hidden_h", "women")],
    )
    for name, cases in CASES.items():
        table(f"data/languages/eval/hatecheck_{name}.csv", "text hate functionality", cases)
    harmless = dict.fromkeys(map(GERMAN.get, ("quoted", "threat", "fine")), "harmless")
    comments("languages/everyday", "de_chat", harmless | {GERMAN["hateful"]: "hate"})
    table(
        "data/languages/train/de_gahd.csv",
        "text hate toxic split",
        [
            (GERMAN["hateful"], 1, 1, "test"),
            (GERMAN["rude"], 0, 1, "test"),
            (GERMAN["fine"], 0, 0, "test"),
            ("Guten Morgen zusammen", 0, 0, "train"),
        ],
    )
    return Path("data")


def test_the_card_holds_what_the_product_does_in_each_language(data):
    bundle = Bundle.open(TOY_BUNDLE)
    figures = measure(bundle, data, Path("labels"))
    for run in figures["runs"].values():
        assert run["sets"]["ETHOS"]["balanced"]["auc"] == 1
        assert run["disguises"]["digits for letters"]["flags_kept"] == 1
        drawn, everyday = run["comments"]["modes"]["balanced"], run["comments"]["everyday"]
        assert (drawn["harmful_flagged"], drawn["harmful"]) == (1, 2)
        assert (everyday["harmless_flagged"], everyday["harmless"]) == (1, 2)
    assert figures["targets"]["all"] == {"rows": 1, "right": 1, "alone": 1, "empty": 0}

    german = figures["languages"]["de"]
    assert german["scored"] == {"hatecheck": 0.75, "everyday": 1}
    # The unscored case counts as missed.
    assert german["hatecheck"]["recall"] == pytest.approx(1 / 3)
    assert german["hatecheck_where_scored"]["recall"] == 0.5
    assert german["harms"]["threat"]["hatecheck_caught"] == 1
    assert german["harms"]["threat"]["everyday_flagged"] == 0.25
    assert set(figures["languages"]["es"]["harms"]) == {"toxic"}

    card = render_card(bundle.config, figures)
    for row in (
        "| `plain_h` | 100.0% / 100.0% |",
        "| 33.3% | 0.0% | 33.3% (6.1–79.2), 1 of 3 |",
        "| `zh` | 100%, - | 1.000 | 100.0% | 0.0% | - |",
        "| `hi-Latn` | 100%, - | - | 100.0% | - | - |",
        "| `de` | de_gahd | 1 of 3 | 1.000 | 1.000 |",
        "| 1.000, on 1 |",
        "de_gahd (Goldzycher",
        "hatecheck_zh† (Röttger",
    ):
        assert row in card
    unlicensed = next(line for line in card.splitlines() if line.startswith("| none stated |"))
    assert "hi_thar" in unlicensed and "zh_cold" not in unlicensed


def test_a_bundle_with_only_the_bilstm_has_a_card_too(data):
    bundle = Bundle.open(OLD_BUNDLE)
    card = render_card(bundle.config, measure(bundle, data, Path("labels")))
    assert "scores only English" in card and "| ETHOS | default | 2 |" in card
    assert "Other harms" not in card and "de_gahd" not in card


def test_a_missing_test_set_is_named(data):
    (data / "languages/eval/hatecheck_zh.csv").unlink()
    with pytest.raises(UsageError, match=r"hatecheck_zh\.csv: missing.*train fetch"):
        measure_languages(TOY_BUNDLE, data, Path("labels"))


def test_no_text_is_judged_twice(monkeypatch):
    judged, judge = Counter(), Filter.judge
    monkeypatch.setattr(
        Filter, "judge", lambda self, texts: judged.update(texts) or judge(self, texts)
    )
    measurer = Measurer.for_english(Bundle.open(TOY_BUNDLE), recheck=True)
    for texts in ([FINE, HATEFUL, FINE], [MISSED, HATEFUL]):
        flags = measurer.scored(pl.DataFrame({"text": texts}))["flag"]
        assert flags.to_list() == [text == HATEFUL for text in texts]
    assert judged == {FINE: 1, HATEFUL: 1, MISSED: 1}
