"""What the scoring options and the model change on the routes."""

import json

import numpy as np
import pytest
from helpers import FINE, GERMAN, HATE, INSULT, OLD_BUNDLE, THREAT, jsonl, write
from serving import ANALYZE, JUDGE, MODERATIONS, analysis

from hatefilter.errors import BundleError
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.outputs import HARMS
from hatefilter.serve.shares import FILE, curves_of
from hatefilter.verdicts.rules.rule import Rule

TEXTS = [HATE, FINE, INSULT, THREAT, GERMAN, "[deleted]", "", None]


def judged(server, *texts):
    return server.call(JUDGE, {"texts": texts}).json["results"]


def moderated(server, text):
    return server.call(MODERATIONS, {"input": text}).json["results"][0]


def scanned(command, *options):
    path = write("in.jsonl", jsonl(*({"text": text} for text in TEXTS)))
    records = command("scan", path, *options).records
    return [{name: value for name, value in each.items() if name != "text"} for each in records]


def test_the_native_route_gives_the_fields_of_a_scan(server, command):
    assert judged(server, *TEXTS) == scanned(command)
    assert judged(server) == []
    assert "mode" in server.call(JUDGE, {"texts": [], "mode": "strict"}).error["message"]


def test_the_options_reach_every_route(start, server, command):
    own = start(
        recheck=True, explain=True, target=True, english_only=True, flag_on=(("toxic", 0.0001),)
    )
    options = "--recheck --explain --target --english-only --flag-on toxic=0.0001"
    assert judged(own, *TEXTS) == scanned(command, *options.split())
    rechecked = judged(own, HATE)[0]["hate_score"]
    assert moderated(own, HATE)["category_scores"]["hate"] == rechecked
    share = curves_of(Bundle.open(), recheck=True)["hate"](np.array([rechecked]))
    assert own.scores(HATE, "IDENTITY_ATTACK") == {"IDENTITY_ATTACK": share.round(4).item()}
    assert moderated(own, FINE)["categories"]["harassment"]
    assert not moderated(server, FINE)["flagged"]


def test_english_only_calls_no_other_language_clean(start):
    server = start(english_only=True)
    assert server.call(ANALYZE, analysis(GERMAN, languages=["en"])).status == 400
    error = server.call(MODERATIONS, {"input": [FINE, GERMAN]}).error
    assert error["code"] == "unsupported_language" and "Input 1" in error["message"]
    assert judged(server, GERMAN) == [{"hate_score": None, "hate_flag": None}]


def test_rules_reach_every_route(start):
    block = Rule(name="scam", blocks=True, pattern=r"free\s+nitro")
    allow = Rule(name="quip", blocks=False, words=("stupid idiot and a pathetic moron",))
    server, scam = start(rules=(block, allow)), "Come and get your FREE nitro"
    assert judged(server, scam)[0]["hate_reason"] == "rule:scam"
    assert moderated(server, scam)["flagged"] and not moderated(server, INSULT)["flagged"]
    scores = server.scores(scam, "TOXICITY", "SEVERE_TOXICITY", "THREAT")
    assert scores["TOXICITY"] == scores["SEVERE_TOXICITY"] == 1 and scores["THREAT"] < 0.2
    assert server.scores(INSULT)["TOXICITY"] < 0.4


def test_a_model_without_harms_or_curves_serves_hate_alone(start):
    server = start(model=OLD_BUNDLE)
    assert server.call("/health").json["calibrated"] is False
    own_score = judged(server, HATE)[0]["hate_score"]
    assert server.scores(HATE, "IDENTITY_ATTACK") == {"IDENTITY_ATTACK": own_score}
    for name in ("TOXICITY", "SEVERE_TOXICITY"):
        error = server.call(ANALYZE, analysis(HATE, name)).error
        assert error["message"] == f"Unknown requested attribute: {name}"
    applied = moderated(server, HATE)["category_applied_input_types"]
    assert [name for name in applied if applied[name]] == ["hate"]


@pytest.mark.parametrize("recheck", [False, True])
def test_the_bundled_model_has_its_own_curves(recheck):
    curves = curves_of(Bundle.open(), recheck)
    assert set(curves) == {"hate", *HARMS}, "run: python -m train.model.rater_shares"
    for curve in curves.values():
        shares = curve(np.linspace(0, 1, 101))
        assert shares[0] < 0.01 and shares[-1] > 0.9 and (np.diff(shares) > 0).all()


def test_curves_of_another_model_are_ignored_and_damaged_ones_named(tmp_path):
    bundle = Bundle(tmp_path, Bundle.open().config)
    write(FILE, json.dumps({"model_id": "another", "plain": {"hate": {}}, "rechecked": {}}))
    assert curves_of(bundle, recheck=False) == {}
    write(FILE, "{")
    with pytest.raises(BundleError, match=f"{FILE}: damaged"):
        curves_of(bundle, recheck=False)
