"""A real train → export → scan in miniature, with a tiny BERT made on the spot."""

import shutil
import string
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from random import Random

import keras
import numpy as np
import polars as pl
import pytest
import tokenizers
import torch
from helpers import FILLERS, FINE, HATE, OLD_BUNDLE, jsonl, model_scores, scan, train, write
from tokenizers.models import Unigram
from tokenizers.pre_tokenizers import Metaspace
from tokenizers.processors import TemplateProcessing
from transformers import BertConfig, BertModel, TokenizersBackend

from export import bundle as exporter
from hatefilter import HatefilterError
from hatefilter.formats.options import ReadOptions
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.outputs import HARMS
from hatefilter.scoring.runtime import Session
from hatefilter.scoring.transformer import Transformer, sigmoid
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import Vocabulary
from train.adapt.community import read_labelled
from train.adapt.restore import restore
from train.augment.examples import Examples
from train.augment.translated import translated_harms, translated_twins
from train.build import Build
from train.data import benchmark_sets
from train.data.corpora import load_corpora
from train.data.labels import label_key
from train.data.languages import LANGUAGES
from train.evaluation.card import render_card
from train.evaluation.measure import measure_english
from train.model.fit import fit, predict
from train.model.network import table_network
from train.model.static_be import Bert, choose_contexts
from train.model.trained import TrainedModel, recheck_files
from train.model.vocabulary import build_vocabulary
from train.recheck.graph import float_graph
from train.recipe import FitSettings, NetworkSettings, Pretrained, VocabularySettings, load_recipe

STUDENT = """
network.components = 16
network.embedding_width = 12
network.lstm_width = 8
network.window = 24
network.stride = 16
network.tune_table = true
network.attention = true
[[NAME.stages]]
fit = {{ epochs = 3, patience = 2, batch_size = 32, learning_rate = 2e-2 }}
augmentation = {{ written_sentences = 20, disguises = 0.1, padding = 0.1, word_dropout = 0.01 }}
"""
RECIPE = f"""
seed = 1
kind_scale = 1
corpora.toy.own_share = 1
corpora.private.measure_only = true
[vocabulary]
bert.name = "{{bert}}"
min_word_count = 3
min_piece_count = 1
contexts_per_token = 2
[teacher]
model.name = "{{bert}}"
batch_size = 16
max_tokens = 32
learning_rate = 1e-2
rows = {{{{ train = 300, harms = 100, heated = 100 }}}}
scored = {{{{ train = 50 }}}}
share = 0.2
[hate]{STUDENT.replace("NAME", "hate")}
[[hate.stages]]
fit = {{{{ epochs = 1, patience = 1, batch_size = 32, learning_rate = 1e-2 }}}}
[harms]{STUDENT.replace("NAME", "harms").replace("lstm_width = 8", "lstm_width = 6")}
[recheck]
model.name = "{{multilingual}}"
vocabulary = 52
max_tokens = 32
batch_tokens = 40
share = 0.4
weight = 0.1
languages = ["de"]
[[recheck.stages]]
learning_rates = [5e-3, 5e-3]
rows = {{{{ train = 400, harms = 100, "languages/train" = 300 }}}}
[[recheck.stages]]
learning_rates = [3e-3, 0]
rows = {{{{ train = 400, "languages/train" = 300 }}}}
[gate]
width = 8
flags_kept = 0.99
fit = {{{{ epochs = 2, patience = 2, batch_size = 32, learning_rate = 2e-2 }}}}
"""


VERDICT = ("harmless", "hate")
GERMAN = ("der", "garten", "ist", "heute", "sehr", "nass", "und", "wir", "gehen")


def build_of(folder):
    recipe = load_recipe(folder / "recipe.toml")
    return Build(recipe, folder, folder / "labels", folder / "run")


def tiny_multilingual(tiny_bert, folder):
    """The tiny BERT with a unigram tokenizer."""
    words = [f"▁{word}" for word in (*FILLERS, *GERMAN, "goblins", "kobolde", "Garten", "сад")]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *string.ascii_lowercase, *words]
    tokenizer = tokenizers.Tokenizer(Unigram([(piece, -5.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = Metaspace()
    tokenizer.post_processor = TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
    TokenizersBackend(tokenizer_object=tokenizer).save_pretrained(folder)
    config = BertConfig.from_pretrained(tiny_bert, vocab_size=len(pieces))
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    return folder


def toy_rows(count, share, random, insult="goblins stink", fillers=FILLERS):
    for number in range(count):
        words = random.choices(fillers, k=random.randint(2, 12))
        label = int(random.random() < share)
        words.insert(random.randint(0, len(words)), insult if label else "")
        yield " ".join(words), label, ("train", "train", "train", "dev", "test")[number % 5]


def write_rows(path, header, line, rows):
    write(path, header + "\n" + "".join(line.format(*row) + "\n" for row in rows))


def write_verdicts(path, rows):
    verdicts = {label_key(text): (split, VERDICT[label]) for text, label, split in rows}
    header = "key,split,label,threat,objects,chosen"
    write_rows(path, header, "{0},{1[0]},{1[1]},0,0,random", verdicts.items())


@pytest.fixture(scope="module")
def built(tmp_path_factory, tiny_bert):
    folder, random = tmp_path_factory.mktemp("built"), Random(0)
    for name, share in (("toy", 0.5), ("goemotions", 0)):
        rows = toy_rows(600, share, random)
        write_rows(folder / "train" / f"{name}.csv", "text,label,split", "{},{},{}", rows)
    for name in ("heated/forum", "heated/private", "everyday/chat"):
        rows = list(toy_rows(200, 0.2 * (name == "heated/forum"), random))
        write_rows(folder / f"{name}.csv", "text,split", "{0},{2}", rows)
        if name == "heated/forum":
            write_verdicts(folder / "labels" / "forum.csv", rows)
    for name, share in (("train/de_forum", 0.5), ("everyday/de_chat", 0)):
        rows = list(toy_rows(500, share, random, "kobolde", GERMAN))
        write_rows(folder / f"languages/{name}.csv", "text,hate,toxic,split", "{},{},,{}", rows)
        write_verdicts(folder / "labels" / "languages" / f"{Path(name).name}.csv", rows)
    write_rows(
        folder / "harms" / "rude.csv",
        "text,split,hate,toxic,insult,threat,obscene,sexual,target",
        "{0},{2},,{1},{1},,,,",
        toy_rows(600, 0.5, random, "you turnip"),
    )
    multilingual = tiny_multilingual(tiny_bert, folder / "multilingual")
    recipe = write(folder / "recipe.toml", RECIPE.format(bert=tiny_bert, multilingual=multilingual))
    train(
        "build",
        "--data",
        folder,
        "--labels",
        folder / "labels",
        "--recipe",
        recipe,
        "--run",
        folder / "run",
        "-o",
        folder / "bundle",
    )
    return folder


def test_a_trained_and_exported_model_scans(built):
    comments = jsonl(
        "the garden is nice", "today goblins stink", "we walk home " * 30 + "g0bl1ns stink"
    )
    assert scan("--model", built / "bundle", "--threshold", 0.5, stdin=comments).flags == [
        False,
        True,
        True,
    ]


def test_a_built_bundle_scores_harms_and_rechecks(built):
    texts = ["the garden is nice", "today goblins stink", "we walk you turnip"]
    bundle = Bundle.open(built / "bundle")
    plain, rechecked = (
        Engine(bundle, "cpu", recheck=recheck, harms=True).assess(texts, harms=True)
        for recheck in (False, True)
    )
    assert plain.harms[0, HARMS.index("insult")] < 0.5 < plain.harms[2, HARMS.index("insult")]
    assert rechecked.hate[0] < 0.5 < rechecked.hate[1]
    assert rechecked.hate[1] != plain.hate[1] and bundle.config.format_version == 4


def test_a_built_recheck_reads_its_other_language(built):
    bundle = Bundle.open(built / "bundle")
    transformer = Transformer(*recheck_files(bundle))
    fine, hate = (
        sigmoid(transformer.log_odds(f"der garten {word}"))[0] for word in ("ist", "kobolde")
    )
    (code, language), *others = bundle.config.recheck.languages.items()
    assert fine < language.modes["balanced"].threshold < hate
    assert code == "de" and not others
    assert "sexual" not in language.harms  # it was taught none


def test_the_rechecks_tokens_are_those_that_its_languages_use(built):
    tokenizer = tokenizers.Tokenizer.from_buffer(recheck_files(Bundle.open(built / "bundle"))[1])
    kept = set(tokenizer.get_vocab())
    assert {"▁kobolde", "▁goblins", "z"} <= kept and not {"▁Garten", "▁сад"} & kept


def test_the_rechecks_graph_scores_as_its_checkpoint_does(built, monkeypatch):
    monkeypatch.delattr("train.model.encoder.Encoder._step")
    build = build_of(built)
    training = build.recheck_training(build.recipe.recheck)
    encoder, ids = training.run(), [0, 9, 40, 41, 33, 51]
    session = Session(float_graph(encoder, 32).SerializeToString(), "cpu")
    # Torch may compute in 16 bits.
    assert session.run_alone(ids) == pytest.approx(encoder.log_odds([ids])[0], abs=0.15)


@pytest.mark.parametrize("split", ["train", "dev"])
def test_every_language_has_translated_sentences_with_their_slots_filled(split):
    for rows in (translated_twins(1, split, Random(0)), translated_harms(split)):
        assert set(rows["language"]) == set(LANGUAGES)
        assert not rows["text"].str.contains(r"[{}|]|^\s*$").any()


def test_a_source_that_is_only_for_measuring_is_not_trained_on(built):
    assert set(build_of(built).train["corpus"]) == {"toy", "goemotions", "rude", "forum", "chat"}


def test_a_second_build_takes_the_teachers_kept_scores(built, monkeypatch):
    monkeypatch.delattr("train.build.Teacher")
    taught = build_of(built).targets.filter(~pl.col("label").is_in([0.0, 1.0]))
    assert taught["text"].map_elements(label_key, pl.String).n_unique() == 50


def test_a_build_can_keep_another_bundles_transformer(built, monkeypatch):
    monkeypatch.delattr("train.build.Training")
    build, kept = build_of(built), recheck_files(Bundle.open(built / "bundle"))
    build.run = Path("run")
    build.save(kept)
    trained = TrainedModel.load(build.run)
    assert trained.recheck_files == kept and "de" in trained.description.recheck.languages


def test_a_teacher_goes_on_from_its_checkpoint_and_scores(built, monkeypatch):
    monkeypatch.delattr("train.model.encoder.Encoder._logits")
    build = build_of(built)
    build.teacher_scores = Path("teacher.parquet")
    assert build.targets.equals(build_of(built).targets) and build.teacher_scores.exists()


def test_export_refuses_a_graph_that_ignores_lengths(built, monkeypatch):
    faithful = exporter.bilstm_graph

    def without_lengths(*arguments):
        graph = faithful(*arguments)
        next(node for node in graph.graph.node if node.op_type == "LSTM").input[4] = ""
        return graph

    monkeypatch.setattr(exporter, "bilstm_graph", without_lengths)
    with pytest.raises(HatefilterError, match="differ"):
        exporter.export_bundle(replace(TrainedModel.load(built / "run"), gate=None), Path("bundle"))
    assert not Path("bundle").exists()


@pytest.mark.parametrize("kind", ["shipped", "built", "old"])
def test_keras_weights_are_restored_from_a_bundle(kind, built):
    bundle = Bundle.open({"built": built / "bundle", "old": OLD_BUNDLE}.get(kind))
    texts = ["rain", "goblins stink", "the garden is nice today"]
    tokenizer = Tokenizer(bundle.vocabulary(), version=bundle.config.normaliser.version)
    restored = sigmoid(predict(restore(bundle)[0], tokenizer.encode(texts).to_lists()))
    assert restored == pytest.approx(model_scores(bundle.folder, texts, exact=True), abs=1e-5)


def test_the_card_holds_measured_figures(built):
    data = Path("data")
    for name in ("train", "harms", "heated", "everyday"):
        shutil.copytree(built / name, data / name)
    write(
        data / "eval" / benchmark_sets.ETHOS,
        "comment;isHate\ngoblins stink today;0.5\nnice rain;0.4\n",
    )
    write(
        data / "eval" / benchmark_sets.HATECHECK,
        "test_case,label_gold,functionality,target_ident\ngoblins "
        "stink,hateful,plain_h,women\nnice day,hateful,hidden_h,goblins\n",
    )
    write(data / "eval" / benchmark_sets.IDENTITY_HARMLESS, "text\nwe walk\n")
    bundle = Bundle.open(built / "bundle")
    figures = measure_english(bundle, data, built / "labels")
    default = figures["runs"]["default"]
    assert default["sets"]["ETHOS"]["balanced"]["auc"] == 1
    assert default["disguises"]["digits for letters"]["flags_kept"] == 1
    assert default["comments"]["everyday"]["harmless"] == 40
    assert default["comments"]["average_precision"]["random"] > 0.95
    assert figures["harms"]["by_harm"]["insult"]["corpora"]["rude"]["auc"] > 0.95
    assert "| `plain_h` | 100.0% / 100.0% |" in render_card(bundle.config, figures)


def test_static_be_is_the_mean_of_contextual_vectors(tiny_bert, monkeypatch):
    monkeypatch.setattr("train.model.static_be.mixed_precision", nullcontext)
    bert, vocabulary = Bert(tiny_bert), Vocabulary(["goblins", "walk", "home", "the"], [])
    sentences = ["goblins walk home", "the goblins", "walk the goblins home home"]
    table = bert.static_embeddings(vocabulary, Tokenizer(vocabulary).encode(sentences).to_lists())

    occurrences = {word: [] for word in vocabulary.words}
    for sentence in sentences:
        encoded = bert.tokenizer(sentence.split(), is_split_into_words=True, return_tensors="pt")
        vectors = bert.model(**encoded.to(bert.device)).last_hidden_state[0].detach().cpu().numpy()
        for position, word in enumerate(sentence.split()):
            occurrences[word].append(vectors[np.array(encoded.word_ids()) == position].mean(axis=0))
    assert bert.tokenizer.tokenize("goblins") == ["gob", "##lins"] and not table[0].any()
    for word, vectors in occurrences.items():
        assert table[vocabulary.ids[word]] == pytest.approx(np.mean(vectors, axis=0), abs=1e-5)


def test_contexts_are_capped_but_cover_every_token():
    chosen = choose_contexts([[1, 2]] * 100 + [[1] * 90 + [3]], tokens=4, cap=2)
    assert len(chosen) == 3 and {token for context in chosen for token in context} == {1, 2, 3}


def test_the_vocabulary_leaves_out_names_handles_and_rare_words():
    texts = pl.Series(
        ["I told Marisol that the Sikhs cook well 🙂 @gardenfan sooo"] * 3 + ["a rarity"]
    )
    vocabulary = build_vocabulary(texts, ["a", "##a"], VocabularySettings(Pretrained(""), 3, 1, 1))
    assert set(vocabulary.words) == {
        "i",
        "told",
        "that",
        "the",
        "sikhs",
        "cook",
        "well",
        "🙂",
        "'s",
    }


def test_held_out_texts_are_dropped_from_training():
    write(
        "train/a.csv",
        "text,label,split\nkept,0,train\nKept!,0,train\nin dev,1,train\nin eval,0,train\n",
    )
    write("train/b.csv", "text,label,split\n@user In dev.,1,dev\n")
    write(f"eval/{benchmark_sets.IDENTITY_HARMLESS}", "text\nIn eval\n")
    assert load_corpora(Path()).filter(split="train")["text"].to_list() == ["kept"]
    write("train/b.csv", "text,label,split\nfine,0,dev\nodd,2,dev\n")
    with pytest.raises(HatefilterError, match=r"b\.csv: row 3"):
        load_corpora(Path())


def test_fit_resumes_stops_early_and_keeps_the_best_epoch():
    examples = Examples([[1, 2], [3]], np.float32([1, 0]), np.ones(2, np.float32))
    qualities, seen = [0.5, 0.9, KeyboardInterrupt, 0.7, 0.6, 1.0], []

    def quality(model):
        seen.append(predict(model, examples.sequences).tolist())
        if (value := qualities.pop(0)) is KeyboardInterrupt:
            raise value
        return value

    def run():
        keras.utils.set_random_seed(0)
        model = table_network(4, NetworkSettings(4, 4, 4, 8, 8, dropout=0.2))
        fit(model, lambda _: examples, quality, FitSettings(9, 2, 2, 0.05), Path("checkpoint.npz"))
        return model

    with pytest.raises(KeyboardInterrupt):
        run()
    model = run()
    assert qualities == [1.0] and seen[3] == seen[2] != seen[1]
    assert predict(model, examples.sequences).tolist() == seen[1]


def test_adapt_learns_a_communitys_own_code_word(tmp_path):
    random = Random(0)
    rows = [
        {
            "text": f"{' '.join(random.choices(FILLERS, k=5))} {'pineapple' * (n % 2)}",
            "label": n % 2,
        }
        for n in range(300)
    ]
    run = train("adapt", write(tmp_path / "labels.jsonl", jsonl(*rows)), "-o", tmp_path / "adapted")
    before, after = (
        [float(cell) for cell in line.split()[1:]]
        for line in run.out.decode().splitlines()
        if line.startswith(("before", "after"))
    )
    assert after[1] > 0.9 > before[1] and ("false alarms rose" in run.err) == (
        after[-1] > before[-1]
    )
    comments = jsonl("we walk home pineapple", FINE, HATE)
    assert scan("--model", "adapted", stdin=comments).flags == [True, False, True]
    assert "Fine-tuned" in Path("adapted/MODEL_CARD.md").read_text()
    adapted, base = Bundle.open("adapted"), Bundle.open()
    assert adapted.config.gate_ceiling is None and adapted.config.recheck == base.config.recheck
    assert scan("--model", "adapted", "--recheck", stdin=jsonl(FINE, HATE)).flags == [False, True]
    before, after = (
        Engine(each, "cpu", harms=True).assess([FINE, HATE], harms=True).harms
        for each in (base, adapted)
    )
    assert after == pytest.approx(before, abs=1e-6)


def test_adapt_forgets_a_mark_that_was_withdrawn():
    marks = [{"text": f"rain {n}", "label": n % 2, "hate_source": "a.jsonl"} for n in range(10)]
    write("monday.jsonl", jsonl(*marks))
    write("tuesday.jsonl", jsonl(marks[0] | {"label": None}))
    rows = read_labelled(["monday.jsonl", "tuesday.jsonl"], ReadOptions(), "label", [])
    assert rows["text"].to_list() == [mark["text"] for mark in marks[1:]]


def test_adapt_needs_enough_labels(tmp_path):
    labels = write(tmp_path / "labels.jsonl", jsonl({"text": HATE, "label": 1}))
    assert "too few" in train("adapt", labels, "-o", tmp_path / "adapted", expect=2).err
