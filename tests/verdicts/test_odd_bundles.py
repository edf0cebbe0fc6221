"""Bundles whose checksums hold, but whose parts do not fit together."""

import json

import pytest
from helpers import FINE, OLD_BUNDLE, THREAT, TOY_BUNDLE, jsonl, load, write

from hatefilter.scoring.bundle import checksum


def bundled(name):
    return (TOY_BUNDLE / name).read_bytes()


def config():
    return load(TOY_BUNDLE / "config.json")


def tokenizer_without_a_limit():
    return json.dumps(json.loads(bundled("recheck_tokenizer.json")) | {"truncation": None}).encode()


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("recheck_tokenizer.json", lambda: b"{}", ["--recheck"]),
        ("recheck_tokenizer.json", tokenizer_without_a_limit, ["--recheck"]),
        ("recheck.onnx", lambda: bundled("harms.onnx"), ["--recheck"]),
        ("harms.onnx", lambda: bundled("model.onnx"), ["--harms"]),
        ("model.onnx", lambda: bundled("harms.onnx"), []),
        ("model.onnx", (OLD_BUNDLE / "model.onnx").read_bytes, []),  # it knows fewer tokens
    ],
)
def test_a_file_that_does_not_fit_is_named(command, bundle_copy, name, content, options):
    folder = bundle_copy(checksums=config()["checksums"] | {name: checksum(content())})
    write(folder / name, content())
    for arguments in (["check", FINE, *options], ["info"]):
        run = command(*arguments, "--model", folder, expect=4)
        assert name in run.err and "export the model again" in run.err and not run.out


@pytest.mark.parametrize(
    "name", ["vocab.json", "gate.onnx", "harms.onnx", "recheck.onnx", "recheck_tokenizer.json"]
)
def test_info_misses_a_file_that_the_config_calls_for(command, bundle_copy, name):
    checksums = config()["checksums"]
    checksums.pop(name, None)
    folder = bundle_copy(checksums=checksums, gate_ceiling=0.1 if name == "gate.onnx" else None)
    assert (
        f"{name}: config.json has no checksum" in command("info", "--model", folder, expect=4).err
    )
    (folder / name).unlink()
    assert f"{name}: No such file" in command("info", "--model", folder, expect=4).err


def test_a_harm_without_a_threshold_needs_one_given(command, bundle_copy):
    harms = config()["harms"]
    del harms["modes"]["threat"], harms["modes"]["insult"]["strict"]
    model = ("--model", bundle_copy(harms=harms))
    source = write("in.jsonl", jsonl({"text": THREAT, "label": 1}, {"text": FINE, "label": 0}))
    for harm, mode in (("threat", "balanced"), ("insult", "strict")):
        run = command("scan", source, *model, "--flag-on", harm, "--mode", mode, expect=2)
        assert f"--flag-on {harm}=X" in run.err and not run.out
    assert command("check", FINE, *model, "--flag-on", "threat=0", "--json").json["hate_flag"]
    checked = command("check", THREAT, *model, "--harms", "--json").json
    assert checked["harm_threat"] > 0.5 and checked["harm_spans"]["threat"] == []
    measured = (source, *model, "--harm", "threat", "--json")
    assert "--threshold X" in command("eval", *measured, expect=2).err
    assert command("eval", *measured, "--threshold", 0.3).json["modes"] == {}
    assert command("calibrate", *measured, "--min-precision", 0.5).json["harm"] == "threat"
