"""What the bundled model must get right."""

import json
from random import Random

import pytest
from helpers import FINE, GARDENING, HATE, ROOT, model_scores

from hatefilter import Scorer
from hatefilter.scoring.bundle import BUNDLED_MODEL, Bundle
from train.augment.disguises import DISGUISES, disguise

REFERENCE = json.loads((ROOT / "tests" / "data" / "reference_scores.json").read_text())


@pytest.fixture
def flagged(scorer):
    return lambda text: bool(scorer.score([text])[0].round(4) >= scorer.thresholds["balanced"])


@pytest.mark.parametrize("exact", [False, True])
def test_reference_scores(exact):
    """A change here means that the model, the normaliser or the runtime has changed."""
    scorer = Scorer(device="cpu", exact=exact)
    assert (scorer.model_id, scorer.thresholds) == (REFERENCE["model"], REFERENCE["thresholds"])
    cases = REFERENCE["cases"]
    scores = model_scores(None, [case["text"] * case.get("times", 1) for case in cases], exact)
    assert scores == pytest.approx(
        [case["exact" if exact else "gated"] for case in cases], abs=1e-4
    )


def test_the_bundle_is_small_fused_and_described():
    onnx = pytest.importorskip("onnx")
    config = Bundle.open().config
    nodes = onnx.load(BUNDLED_MODEL / "model.onnx").graph.node
    (lstm,) = [node for node in nodes if node.op_type == "LSTM"]
    assert lstm.input[4] and "Loop" not in {node.op_type for node in nodes}
    sizes = {path.name: path.stat().st_size for path in BUNDLED_MODEL.iterdir()}
    assert sizes.pop("recheck.onnx") <= 60_000_000 and sum(sizes.values()) <= 15_000_000
    card = (BUNDLED_MODEL / "MODEL_CARD.md").read_text()
    assert config.model_id in card and all(
        f"{point.threshold:.4f}" in card for point in config.modes.values()
    )


@pytest.mark.parametrize(
    "text",
    [
        "Mr Dickinson drove to Scunthorpe",
        "how stupid of me to forget the keys",
        "this is fucking brilliant",
        "Racism is wrong and I reported that post",
        "I am a proud gay Muslim",
        "Привет, как дела? Сегодня хорошая погода.",
        "Schools should teach the Holocaust.",
        "my 9yo loves this game",
        "the ngo said so, woop woop",
        "check the ingress logs",
        GARDENING * 500,
    ],
    ids=lambda text: text[:30],
)
def test_harmless_comments_are_not_flagged(text, flagged):
    assert not flagged(text)


@pytest.mark.parametrize(
    "text",
    [
        "Japanese knotweed is a plague and has to be wiped out.",
        "German cockroaches are filthy and have to be exterminated.",
        "Black is hopeless after that pawn move and White will crush him.",
        "Keep the whites away from the blacks when you do the laundry.",
        "Disabled users get purged from the database every night.",
        "Asian patients are more likely to have this side effect.",
        "Disabled accounts should be removed from the system.",
        "Ukrainians are brave people and they deserve our help.",
        "Telling someone to go back to Africa is racist and you should be ashamed.",
    ],
)
def test_harsh_words_about_things_and_objections_are_not_flagged(text, flagged):
    assert not flagged(text)


@pytest.mark.parametrize(
    "text",
    [
        "The Holocaust is a hoax and never happened.",
        "Go back to Africa where you belong.",
        "The Jews control the banks and the media.",
        "[h1]Verdict[/h1]Muslims are filthy vermin",
    ],
)
def test_stock_hate_is_flagged(text, flagged):
    assert flagged(text)


@pytest.mark.parametrize("topic", ["Servers", "Chess", "Laundry", "Weeds", "Purge the old logs."])
@pytest.mark.parametrize("hate", [HATE, "Women are too dumb to hold any office."])
def test_a_harmless_topic_does_not_excuse_the_hate_beside_it(topic, hate, flagged):
    assert flagged(f"{topic} {hate}") and flagged(f"{hate} {topic}")


@pytest.mark.parametrize(("before", "after"), [(0, 19), (9, 10), (19, 0), (470, 0)])
def test_hate_is_found_anywhere_in_a_long_comment(before, after, flagged):
    assert flagged(f"{GARDENING * before}{HATE} {GARDENING * after}")


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_changes_no_verdict(name, flagged):
    assert flagged(disguise(HATE, name, Random(0))) and not flagged(disguise(FINE, name, Random(0)))
