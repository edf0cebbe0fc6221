"""The paper's six networks and its embeddings."""

import zipfile
from pathlib import Path
from random import Random

import keras
import numpy as np
import polars as pl
import pytest
from helpers import FILLERS, jsonl, load, scan, train, write

from export.bundle import export_bundle
from hatefilter import HatefilterError
from hatefilter.scoring.bundle import Bundle
from hatefilter.text.normalise import normalise, words_only
from train.adapt.restore import restore
from train.model.static_be import Bert
from train.model.trained import TrainedModel
from train.study import recurrent
from train.study.choices import LENGTHS
from train.study.comments import Comments
from train.study.final import fit_final
from train.study.tables import Sources, table_maker
from train.study.word_vectors import read_vectors

PROBES = jsonl("The garden is nice!", "Today GOBLINS, stink...", "?")


def toy_rows(count=160):
    random = Random(0)
    texts = (" ".join(random.choices(FILLERS, k=random.randint(1, 9))) for _ in range(count))
    return [
        {"text": text + " goblins stink" * (n % 2), "label": n % 2} for n, text in enumerate(texts)
    ]


def comments_of(*texts):
    return Comments.of(pl.DataFrame({"text": texts, "label": 0}))


def sources(bert="", fasttext=None, glove=None):
    return Sources(bert, fasttext, glove, Path(), Path("cache"), 7)


@pytest.mark.parametrize("network", [name for name in LENGTHS if name != "cnn-attention"])
def test_a_network_is_trained_exported_and_scans(network, monkeypatch):
    monkeypatch.setattr("train.study.tables.RANDOM_WIDTH", 32)
    comments = Comments.of(pl.DataFrame(toy_rows()))
    fit_final(network, "random", comments, sources(), epochs=4).save(Path("run"))
    export_bundle(TrainedModel.load(Path("run")), Path("bundle"))
    assert scan("--model", "bundle", stdin=PROBES).flags[:2] == [False, True]
    with pytest.raises(HatefilterError, match="cannot be fine-tuned"):
        restore(Bundle.open("bundle"))


def test_fit_turns_a_labelled_file_into_a_cnn_attention_bundle(tmp_path):
    labels = write(tmp_path / "labels.jsonl", jsonl(*toy_rows()))
    names = ["--network", "cnn-attention", "--embedding", "random"]
    train("fit", labels, *names, "-o", tmp_path / "bundle")
    run = scan("--model", "bundle", "--summary", "summary.json", stdin=PROBES)
    assert run.flags[:2] == [False, True] and load("summary.json")["threshold"] == 0.5
    config = load("bundle/config.json")
    assert config["format_version"] == 4 and config["model_id"].startswith("cnn-attention-")
    assert config["normaliser"] == {"version": 1, "window": 300, "stride": 150, "cleaning": "paper"}


@pytest.mark.parametrize("name", ["LSTM", "GRU"])
def test_the_recurrent_layers_compute_what_those_of_keras_do(name):
    random = np.random.default_rng(0)
    inputs, mask = random.normal(size=(3, 7, 5)).astype("f"), np.arange(7) < [[7], [3], [1]]
    ours, theirs = (
        keras.layers.Bidirectional(getattr(module, name)(4, return_sequences=True))
        for module in (recurrent, keras.layers)
    )
    for layer in (ours, theirs):
        layer.build(inputs.shape)
    weights = [random.normal(size=weight.shape) for weight in ours.weights]
    states = []
    for layer in (ours, theirs):
        layer.set_weights(weights)
        states.append(layer(inputs, mask=keras.ops.convert_to_tensor(mask)).numpy()[mask])
    assert states[0] == pytest.approx(states[1], abs=1e-5)


def test_the_papers_cleaning():
    texts = pl.Series(["I can't say it's Jo's, they’re 21 & DON'T care!", "?"])
    assert words_only(normalise(texts)).to_list() == [
        "can not say it is jo they are 21 do not care",
        "",
    ]


def test_static_be_counts_every_occurrence_in_the_rows_that_may_be_read(tiny_bert):
    comments = comments_of("goblins walk home", "the goblins", "goblins rain " * 300)
    table_of, ids = table_maker("static-be", comments, sources(tiny_bert)), comments.vocabulary.ids
    for count in (2, 3):
        table = table_of(np.arange(count))
        wanted = Bert(tiny_bert).static_embeddings(comments.vocabulary, comments.sequences[:count])
        assert table == pytest.approx(wanted, abs=1e-4)
        assert np.array_equal(table[ids["rain"]], table[ids["<other>"]]) == (count == 2)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_fasttext_and_glove_files_stand_side_by_side(is_zipped):
    paths = [
        write("crawl.vec", b"4 2\nWalk 9 9 \nwalk 1 2 \n\xff\xfe 0 0 \nhome 3 4 \n"),
        write("glove.txt", "rain 7 8 9\r\nwalk home 0 0 0\r\nwalk .5 -1e-1 2\r\nwalk 0 0 0\r\n"),
    ]
    if is_zipped:
        for path in paths:
            with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(path)
        paths = [path.with_suffix(".zip") for path in paths]
    comments = comments_of("walk home")
    table = table_maker("fasttext+glove", comments, sources("", *paths))(np.arange(1))
    assert table[comments.sequences[0]] == pytest.approx(
        np.array([[1, 2, 0.5, -0.1, 2], [3, 4, 0, 0, 0]])
    )
    assert list(read_vectors(paths[1], ["walk", "home"])) == ["walk"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", "2 3\nhome 1 2 3\nwalk 1 2", r"a\.vec: line 3 does not hold 3 numbers"),
        ("a.txt", "walk 1 x\n", "line 1"),
        ("a.txt", "<html>\n", "none of the comments' words"),
        ("a.zip", "PK cut off", r"a\.zip: damaged"),
    ],
)
def test_a_broken_vector_file_is_named(name, content, message):
    with pytest.raises(HatefilterError, match=message):
        read_vectors(write(name, content), ["walk"])


def test_fasttext_local_is_trained_on_the_train_rows_alone(monkeypatch):
    monkeypatch.setattr("train.study.local_fasttext.NGRAM_BUCKETS", 100)
    rows = "".join(f"{row['text']},0,train\n" for row in toy_rows())
    write("train/toy.csv", f"text,label,split\n{rows}secret secret secret,0,test\n")
    comments = comments_of("goblins secret")
    table = table_maker("fasttext-local", comments, sources())(np.arange(1))
    known, unknown = table[comments.sequences[0]]
    assert known.shape == (300,) and known.any() and not unknown.any()
