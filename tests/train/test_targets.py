"""The rows and targets that the networks learn from."""

from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from helpers import write

from hatefilter.scoring.outputs import GROUPS, HARMS
from train.augment.written import HATE_FRAMES, THREAT_FRAMES, threat_sentences, write_sentences
from train.data import everyday
from train.data.drawing import draw_balanced
from train.data.outputs import OUTPUTS, group_columns
from train.evaluation.harms import THREATS
from train.model.targets import blend, doubtful
from train.recipe import DraftSettings, EverydaySettings, FitSettings


def table(*rows):
    schema = {"text": str, "corpus": str, "source": str, **dict.fromkeys(OUTPUTS, pl.Float32)}
    return pl.DataFrame(list(rows), schema).with_columns(ordinary=False)


def scores(*values):
    return np.repeat(np.float32(values)[:, None], len(OUTPUTS), axis=1)


def test_labels_find_their_comments_by_hash_and_round(monkeypatch):
    first, second = everyday.text_hashes(pl.Series(["read first", "read later"]))
    labels = f"hash,label,threat,round\n{first},hate,,1\n{second},unsure,threat,2\n"
    monkeypatch.setattr(everyday, "LABELS", write("labels.csv", labels))
    write("everyday/forum.csv", "text,split\nread first,train\nread later,dev\nunread,train\n")
    rows = everyday.read_everyday(Path(), EverydaySettings([])).with_columns(weight=2.0)
    assert rows.select("label", "threat").rows() == [(1, None), (0.5, 1), (None, None)]
    assert everyday.unread_after(rows, 1).select("label", "threat", "corpus").rows() == [
        (1, None, everyday.READ),
        *[(None, None, everyday.UNREAD)] * 2,
    ]


def test_the_kept_labels_hold_no_text():
    labels = pl.read_csv(everyday.LABELS, infer_schema=False)
    assert labels["hash"].str.contains("^[0-9a-f]{16}$").all() and labels["hash"].is_unique().all()
    assert {*labels["label"], *labels["threat"].drop_nulls()} == set(everyday.VERDICTS)


def test_a_target_blends_label_and_teacher_and_guesses_only_what_is_plain():
    talk = {"corpus": everyday.UNREAD, "source": "forum"}
    rows = table({"corpus": "toy", "label": 1}, {"corpus": "toy", "label": 1}, talk, talk, talk)
    draft, teacher = scores(0, 0, 0.9, 0.1, 0.5), scores(0.5, np.nan, 0.25, np.nan, np.nan)
    assert blend(rows, draft, teacher, 0.5).select("label", "threat", "race").rows() == [
        (0.75, 0.5, 0.5),
        (1, None, None),
        (0.25, 0.25, None),
        (0, 0, None),
        (None, 0.125, None),
    ]


def test_the_teacher_is_asked_where_the_draft_is_most_wrong():
    labels = [("right", 1), ("wrong", 0), ("wrong, but too long", 0), ("nearly", 0)]
    rows = table(*({"text": text, "corpus": "toy", "label": label} for text, label in labels))
    draft = np.zeros((4, len(OUTPUTS)), np.float32)
    draft[:, 0] = [0.95, 0.8, 0.9, 0.1]
    settings = DraftSettings(FitSettings(1, 1, 1, 0.1), longest=10, rows={"toy": 1})
    assert doubtful(rows, draft, settings).tolist() == [False, True, False, False]


def test_a_draw_favours_rare_harms():
    rows = table(*({"text": str(n), "corpus": "toy", "threat": n < 50} for n in range(2000)))
    drawn = draw_balanced(rows, {"toy": 60}, seed=1)
    assert len(drawn) == 60 and 15 < drawn["threat"].sum() < 40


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
