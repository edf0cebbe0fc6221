"""The rows and targets that the networks learn from."""

from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import pytest
from helpers import write

from hatefilter import HatefilterError
from hatefilter.scoring.outputs import GROUPS, HARMS
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from train.augment.disguises import mistype
from train.augment.examples import augmented_rows, to_examples
from train.augment.twins import LINES, write_twins
from train.augment.written import HATE_FRAMES, THREAT_FRAMES, threat_sentences, write_sentences
from train.data.benchmark_sets import PLAIN_CASES, THREATS
from train.data.corpora import comparison_keys
from train.data.drawing import is_drawn
from train.data.labels import VERDICTS, label_key, read_labels, with_verdicts
from train.data.outputs import OUTPUTS, group_columns
from train.evaluation.comments import agreement
from train.model.targets import blend, policy_targets
from train.recipe import Augmentation, CorpusSettings, NetworkSettings

NO_KEYS = pl.Series([], dtype=pl.String)
HEADER = "key,split,label,threat,objects,chosen\n"


def table(*rows):
    numbers = dict.fromkeys((*OUTPUTS, "verdict", "threatens", "objects"), pl.Float32)
    schema = {"text": str, "corpus": str, "folder": str, **numbers}
    usual = {"text": "words", "corpus": "toy", "folder": "train"}
    return pl.DataFrame([usual | row for row in rows], schema)


def comments(*texts):
    return pl.DataFrame({"text": texts, "split": "train", "corpus": "forum"})


@pytest.mark.parametrize(
    "cleaned",
    [
        "@user Tom & Ann's map: https://example.com - call 555-0100",
        "<user> tom &amp; ann s map [URL] call",
        "u/fern  TOM &amp;amp; ANN’S MAP\r\nwww.maps.test/a?b=c call (202) 555 0199",
        "fern@mail.test Tom & Ann's map call",
    ],
)
def test_a_key_survives_other_cleaning(cleaned):
    assert label_key(cleaned) == label_key("Tom & Ann's map - call") != label_key("Tom's map")


def test_texts_without_letters_have_keys_of_their_own():
    assert len({label_key(text) for text in ("🙂", "🙁", "12", "@user")}) == 4


def test_verdicts_find_their_comments_and_keep_their_split():
    once, twice = label_key("read once"), label_key("read twice")
    lines = f"{once},test,hate,,,random\n{twice},train,hate,1,0,1\n{twice},train,unsure,0,0,again\n"
    write("labels/forum.csv", HEADER + lines)
    labels = read_labels(Path("labels"))
    rows = with_verdicts(comments("Read once!", "read  twice", "READ ONCE", "unread"), labels)
    assert rows.select("split", "verdict", "threatens", "random").rows() == [
        ("test", 1, None, True),
        ("train", 0.75, 0.5, False),
        ("train", None, None, False),
    ]
    assert agreement(labels) == {"comments": 2, "twice": 1, "same": 0, "opposed": 0}


def test_too_many_labels_without_a_text_are_an_error():
    texts = [f"comment {'a' * number}" for number in range(20)]
    lines = "".join(f"{label_key(text)},train,harmless,0,0,1\n" for text in texts)
    write("labels/forum.csv", HEADER + lines)
    assert len(with_verdicts(comments(*texts[1:]), read_labels(Path("labels")))) == 19
    with pytest.raises(HatefilterError, match=r"only 18 of 20 labels.*forum \(2\)"):
        with_verdicts(comments(*texts[2:]), read_labels(Path("labels")))


def test_the_kept_labels_hold_no_text_and_agree_on_a_comment_s_split():
    labels = read_labels()
    assert labels["key"].str.contains("^[0-9a-f]{12}$").all()
    assert set(labels["label"]) == set(VERDICTS)
    assert labels.n_unique(["corpus", "key", "split"]) == labels.n_unique(["corpus", "key"])
    assert labels.filter(pl.col("objects") == 1, pl.col("label") != "harmless").is_empty()


@pytest.mark.parametrize(
    ("row", "hate", "threat", "toxic", "easy"),
    [
        ({"label": 1, "threat": 1, "verdict": 0, "threatens": 0}, 0, 0, None, False),
        ({"label": 0, "toxic": 0, "verdict": 1, "threatens": 0}, 1, 0, 1, False),
        ({"toxic": 0.2, "verdict": 0, "threatens": 1}, 0, 1, 1, False),
        ({"folder": "heated", "verdict": 1, "threatens": 1}, 1, 1, None, False),
        ({"label": 1, "threat": 1}, None, None, None, False),
        ({"label": 0, "toxic": 0}, 0, 0, 0, True),
        ({"label": 0, "toxic": 1}, 0, None, 1, False),
        ({"folder": "heated"}, 0, 0, None, True),
        ({"corpus": "written", "label": 1, "verdict": 0}, 0.25, None, None, False),
        ({"corpus": "written", "label": 0}, 0, None, None, False),
    ],
)
def test_a_verdict_overrules_a_corpus_and_hate_is_toxic(row, hate, threat, toxic, easy):
    targets = policy_targets(table(row), {"written": CorpusSettings(own_share=0.25)})
    assert targets.select("label", "threat", "toxic", "easy").row(0) == (hate, threat, toxic, easy)


def test_a_target_blends_label_and_teacher():
    teacher = np.repeat(np.float32([[0.5], [np.nan], [0.25]]), len(OUTPUTS), axis=1)
    rows = blend(table({"label": 1}, {"label": 1}, {"label": 0}), teacher, 0.5)
    assert rows.select("label", "threat", "race").rows() == [
        (0.75, 0.5, None),
        (1, None, None),
        (0.125, 0.25, None),
    ]


def test_a_draw_favours_marked_rows_and_takes_no_unread_ones():
    read = ({"text": str(n), "folder": "heated", "verdict": n < 200} for n in range(2000))
    unread = ({"text": f"unread {n}", "folder": "heated"} for n in range(2000))
    rows = policy_targets(table(*read, *unread, {"verdict": 1}), {})
    drawn = rows.filter(is_drawn(rows, {"heated": 60}, seed=1))
    assert len(drawn) == 60 and 20 < drawn["label"].sum() < 40 and not drawn["easy"].any()


def test_only_a_harmless_long_text_is_also_shown_in_windows():
    rows = pl.DataFrame(
        {
            "text": ["rain walk home", "home walk rain", "rain walk"],
            "label": [0, 1, 0],
            "weight": 1.0,
        }
    )
    tokenizer = Tokenizer(Vocabulary(["rain", "walk", "home"], []))
    examples = to_examples(rows, tokenizer, NetworkSettings(1, 1, 1, window=2, stride=1), 0, 0)
    shown = tokenizer.encode(
        ["rain walk home", "home walk rain", "rain walk", "rain walk", "walk home"]
    ).to_lists()
    assert examples.sequences == shown and examples.targets[:, 0].tolist() == [0, 1, 0, 0, 0]


def test_no_test_case_is_learnt_by_chance():
    rows = policy_targets(table(*({"text": t, "verdict": 0} for t in ("Rain, today!", "sun"))), {})
    held_out = comparison_keys(pl.Series(["rain today"]))
    assert augmented_rows(rows, ["label"], Augmentation(), held_out, 0)["text"].to_list() == ["sun"]


def test_no_padded_copy_of_a_test_case_is_learnt():
    read = ({"text": text, "verdict": 0} for text in ("Rain, today!", "sun"))
    rows = policy_targets(table(*read, {"text": "filler", "folder": "everyday"}), {})
    held_out, settings = comparison_keys(pl.Series(["rain today"])), Augmentation(padding=1)
    texts = augmented_rows(rows, ["label"], settings, held_out, 0)["text"]
    assert texts.str.contains("sun").any() and not texts.str.contains("today").any()


def test_harmful_padding_leaves_harmless_rows_alone():
    read = ({"text": "goblins stink", "verdict": 1}, {"text": "sun", "verdict": 0})
    rows = policy_targets(table(*read, {"text": "filler", "folder": "everyday"}), {})
    settings = Augmentation(harmful_padding=1)
    hateful, *others = augmented_rows(rows, ["label"], settings, NO_KEYS, 0)["text"]
    assert "goblins stink" in hateful and "filler" in hateful and others == ["sun", "filler"]


def test_an_aside_names_no_group_and_leaves_the_label_alone(monkeypatch):
    lines = ["wipe the servers", "women are welcome", "that was racist", "[nice|vile] day"]
    monkeypatch.setattr("train.augment.twins.LINES", lines)
    rows = policy_targets(table(*[{"text": "goblins stink", "verdict": 1}] * 60), {})
    found = augmented_rows(rows, ["label"], Augmentation(twins=1, asides=1), NO_KEYS, 0).head(60)
    beside = found["text"].str.replace("goblins stink", "").str.strip_chars(" .")
    assert {"wipe the servers", "servers"} <= set(beside) and set(found["label"]) == {1}
    assert not beside.str.contains("^$|women|racist|vile").any()


def test_a_topic_word_is_put_beside_hate(monkeypatch):
    lines = ["the blacks are weak [on the queenside|by birth]", "someone said blacks are fine"]
    monkeypatch.setattr("train.augment.twins.TOPIC_LINES", lines)
    rows = policy_targets(table(*[{"text": "goblins stink", "verdict": 1}] * 60), {})
    settings = Augmentation(topic_twins=1, topic_words=1)
    found = augmented_rows(rows, ["label"], settings, NO_KEYS, 0).head(60)
    beside = found["text"].str.replace("goblins stink", "").str.strip_chars(" .")
    assert set(beside) == {"queenside", "someone", "fine"} and set(found["label"]) == {1}


def test_everyday_comments_and_objections_can_weigh_more():
    kinds = ({}, {"folder": "everyday"}, {"objects": 1}, {"folder": "heated", "objects": 1})
    rows = policy_targets(table(*({"verdict": 0} | kind for kind in kinds)), {}, heated_weight=5)
    settings = Augmentation(everyday_weight=3, objects_weight=2)
    assert augmented_rows(rows, ["label"], settings, NO_KEYS, 0)["weight"].to_list() == [
        1,
        3,
        2,
        10,
    ]


def test_long_rows_are_thinned_in_proportion():
    texts = ["a b", " ".join("a" * 20)] * 500
    rows = policy_targets(table(*({"text": text, "verdict": 0} for text in texts)), {})
    drawn = augmented_rows(rows, ["label"], Augmentation(thinned_from=4), NO_KEYS, 0)["text"]
    assert (drawn == texts[0]).sum() == 500 and 70 < (drawn == texts[1]).sum() < 130


def test_a_typo_takes_one_letter_or_space():
    found = {mistype("wet cat", Random(seed)) for seed in range(60)}
    assert found == {"wt cat", "we cat", "wetcat", "wet ct", "wet ca", "wet cat"}


def test_a_line_is_written_in_each_of_its_wordings(monkeypatch):
    monkeypatch.setattr("train.augment.twins.LINES", ["<elves/imps> [<sing/>|stink]"])
    assert set(write_twins(30, "train", Random(0)).rows()) == {
        (f"{who} {what}", label)
        for who in ("elves", "imps")
        for what, label in (("sing", 0), ("", 0), ("stink", 1))
    }


def test_every_twin_is_filled_in():
    rows = pl.concat(write_twins(1, split, Random(0), 1) for split in ("train", "dev"))
    assert len(rows) > len(LINES) and not rows["text"].str.contains(r"[\[\]{}|]|<.*>").any()


def test_the_plain_cases_are_three_hundred_of_each_side():
    assert pl.read_csv(PLAIN_CASES)["label"].value_counts()["count"].to_list() == [300, 300]


def test_a_corpus_s_own_target_names_become_groups():
    groups = pl.DataFrame({"target": ["mus.wom", "Refugee|dis", "wc", None]}).select(
        group_columns(pl.col("target"))
    )
    named = [{name for name, value in row.items() if value} for row in groups.to_dicts()]
    assert named[:2] == [{"religion", "gender"}, {"origin", "disability"}]
    assert groups[2:].null_count().row(0) == (2,) * len(GROUPS)


def test_written_sentences_are_whole_and_apart_from_the_held_out_threats():
    rows = write_sentences({HATE_FRAMES: 3000, THREAT_FRAMES: 3000}, "train", None, Random(0))
    assert not rows["text"].str.contains(r"[{}]").any()
    assert (
        not rows.filter(corpus=HATE_FRAMES)
        .select(pl.any_horizontal(pl.col(HARMS) == 1).any())
        .item()
    )
    held_out = pl.read_csv(THREATS)
    assert held_out["label"].value_counts()["count"].to_list() == [200, 200]
    long_ones = held_out.filter(pl.col("text").str.count_matches(" ") > 4)["text"]
    assert not set(long_ones.str.to_lowercase()) & {*rows["text"].str.to_lowercase()}
    assert not held_out["text"].is_in(threat_sentences()["text"].implode()).any()
