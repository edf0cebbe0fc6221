"""What the scoring options and the model change on the routes."""

import shutil

import pytest
from helpers import FINE, FRENCH, HATE, INSULT, OLD_BUNDLE, THREAT, jsonl, write
from serving import ANALYZE, JUDGE, MODERATIONS, analysis

from hatefilter.rules.rule import Rule
from hatefilter.scoring.bundle import Bundle
from hatefilter.serve.curves import perspective_scores

TEXTS = [HATE, FINE, INSULT, THREAT, FRENCH, "[deleted]", "", None]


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
    (value,) = perspective_scores(Bundle.open().config, {"hate": [rechecked]}, recheck=True)["hate"]
    assert own.scores(HATE, "IDENTITY_ATTACK") == {"IDENTITY_ATTACK": value}
    assert moderated(own, FINE)["categories"]["harassment"]
    assert not moderated(server, FINE)["flagged"]


def test_rules_reach_every_route(start):
    block = Rule(name="scam", blocks=True, pattern=r"free\s+nitro")
    allow = Rule(name="quip", blocks=False, words=("stupid idiot and a pathetic moron",))
    server, scam = start(rules=(block, allow)), "Come and get your FREE nitro"
    assert judged(server, scam)[0]["hate_reason"] == "rule:scam"
    assert moderated(server, scam)["flagged"] and not moderated(server, INSULT)["flagged"]
    scores = server.scores(scam, "TOXICITY", "SEVERE_TOXICITY", "THREAT")
    assert scores["TOXICITY"] == scores["SEVERE_TOXICITY"] == 1 and scores["THREAT"] < 0.5
    assert server.scores(INSULT)["TOXICITY"] < 0.5


def test_a_model_without_harms_or_modes_serves_hate_alone(start):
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
def test_perspectives_cut_offs_flag_what_the_modes_flag(start, command, recheck):
    server, options = start(recheck=recheck), ["--recheck"] * recheck
    values = [server.scores(text, "IDENTITY_ATTACK", "TOXICITY") for text in TEXTS[:4]]
    for mode, cut_off in (("sensitive", 0.5), ("balanced", 0.7), ("strict", 0.9)):
        flags = [each["hate_flag"] for each in scanned(command, "--mode", mode, *options)[:4]]
        assert [each["IDENTITY_ATTACK"] >= cut_off for each in values] == flags
    assert all(each["TOXICITY"] >= each["IDENTITY_ATTACK"] for each in values)


def test_a_stored_bundles_curves_to_raters_shares_are_passed_over(start, tmp_path):
    folder = shutil.copytree(OLD_BUNDLE, tmp_path / "stored")
    (folder / "rater_shares.json").write_text('{"model_id": "", "plain": {}, "rechecked": {}}')
    assert start(model=folder).scores(HATE, "IDENTITY_ATTACK")
