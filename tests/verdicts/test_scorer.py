"""The library entry, bundles and devices."""

import os
import sys
from random import Random

import numpy as np
import pytest
from helpers import (
    FINE,
    GARDENING,
    HATE,
    OLD_BUNDLE,
    hatefilter,
    jsonl,
    load,
    model_scores,
    scan,
    write,
)

from hatefilter import HatefilterError, Scorer
from hatefilter.scoring import runtime
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.cores import usable_cores
from hatefilter.scoring.engine import Engine

OLD_SCORES = {
    "Rain": 0.2510262,
    "g0blins stink, walking": 0.3273099,
    "the garden is nice today " * 3: 0.2356156,
}
HAS_CUDA_BUILD = runtime.CUDA in runtime.onnxruntime.get_available_providers()
_random, _words = Random(0), f"{HATE} {FINE} {GARDENING * 3}".split()
MIXED_LENGTHS = [
    " ".join(_random.choices(_words, k=_random.choice([1, 2, 5, 20, 60, 150]))) for _ in range(300)
]


def test_one_score_for_each_text_and_nan_without_text(scorer):
    scores = scorer.score([HATE, None, "", "[deleted]", float("nan"), FINE])
    assert np.isnan(scores).tolist() == [False, True, True, True, True, False]
    assert 1 >= scores[0] > scores[-1] >= 0
    assert scorer.score([]).shape == (0,) and scorer.score(iter([FINE])).shape == (1,)
    with pytest.raises(TypeError, match="list"):
        scorer.score(FINE)


@pytest.mark.parametrize("exact", [False, True])
def test_a_score_does_not_depend_on_its_neighbours(exact):
    engine = Engine(Bundle.open(), "cpu", exact)
    alone = [engine.score([text])[0] for text in MIXED_LENGTHS]
    assert np.array_equal(engine.score(MIXED_LENGTHS * 20), alone * 20)


def test_the_gate_only_gives_scores_under_its_ceiling(scorer):
    ceiling = Bundle.open().config.gate_ceiling
    engine = Engine(Bundle.open(), "cpu")
    short = [text for text in MIXED_LENGTHS if len(engine.windows([text])[0]) == 1]
    gated, exact = engine.score(short), engine.score(short, exact=True)
    assert (gated != exact).any() and (gated[gated != exact] < ceiling).all()
    assert ceiling < scorer.thresholds["sensitive"]


def test_the_gate_clears_a_short_window_only_far_under_its_ceiling():
    engine = Engine(Bundle.open(), "cpu")
    config = Bundle.open().config
    ceiling, short = config.gate_ceiling, config.gate_short_share * config.gate_ceiling
    words = Random(1).choices(f"{FINE} every one of them should be thrown out".split(), k=4000)

    def highest_cleared(length):
        texts = [" ".join(words[at : at + length]) for at in range(0, len(words), 4)]
        gated = engine.score(texts[:-10])
        return gated[gated != engine.score(texts[:-10], exact=True)].max()

    assert ceiling / 6 < highest_cleared(6) < short < highest_cleared(20) < ceiling
    assert Bundle.open(OLD_BUNDLE).config.gate_short_share == 1 / 6


def test_a_bundle_of_format_1_scores_as_it_did():
    """Its graph is laid out as the first exporter had it."""
    scores = model_scores(OLD_BUNDLE, OLD_SCORES)
    assert scores == pytest.approx(list(OLD_SCORES.values()), abs=1e-6)


def test_a_threshold_under_the_ceiling_skips_the_gate():
    def scores(*options):
        return [
            record["hate_score"] for record in scan(*options, stdin=jsonl(*MIXED_LENGTHS)).records
        ]

    # At one threshold, since a text that passes for foreign has a score only if it is flagged.
    low = ("--threshold", Bundle.open().config.gate_ceiling)
    assert scores(*low) == scores(*low, "--exact")
    assert scores("--exact") != scores()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda copy: os.remove(copy() / "config.json"), "no model bundle"),
        (lambda copy: os.remove(copy() / "model.onnx"), "model.onnx"),
        (lambda copy: write(copy() / "vocab.json", "{}"), "vocab.json: damaged"),
        (lambda copy: write(copy() / "config.json", "{"), "config.json: damaged"),
        (lambda copy: copy(format_version=99, modes="changed"), "Upgrade"),
        (lambda copy: copy(normaliser={"version": 99, "window": 9, "stride": 9}), "Upgrade"),
    ],
    ids=["no config", "no graph", "vocabulary", "config", "newer format", "newer normaliser"],
)
def test_a_bad_bundle_gets_one_clear_line(damage, words, bundle_copy):
    damage(bundle_copy)
    run = scan("--model", "bundle", stdin=jsonl(FINE), expect=4)
    assert words in run.err and run.err.count("\n") == 1 and run.out == b""


def test_a_bundle_without_modes_flags_from_one_half(bundle_copy):
    scan(
        "--model",
        bundle_copy(modes={}, gate_ceiling=None),
        "--summary",
        "s.json",
        stdin=jsonl(FINE),
    )
    assert load("s.json")["threshold"] == 0.5


@pytest.mark.skipif(HAS_CUDA_BUILD, reason="needs the CPU build of onnxruntime")
def test_cuda_without_the_gpu_wheel_says_what_is_missing():
    run = scan("--device", "cuda", stdin=jsonl(FINE), expect=4)
    assert "onnxruntime-gpu" in run.err and run.out == b""


@pytest.mark.skipif(HAS_CUDA_BUILD, reason="needs the CPU build of onnxruntime")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_quiet_fall_back_from_cuda_is_noticed(monkeypatch, capfd):
    monkeypatch.setattr(
        runtime.onnxruntime, "get_available_providers", lambda: [runtime.CUDA, runtime.CPU]
    )
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: print("no libraries"))
    with pytest.raises(HatefilterError, match=r"CUDA failed to start.*no libraries.*CUDA 13"):
        Scorer(device="cuda")
    assert Scorer(device="auto").device == "cpu"
    assert capfd.readouterr().out == ""


@pytest.mark.skipif(not HAS_CUDA_BUILD, reason="needs onnxruntime-gpu")
def test_cuda_scores_equal_the_cpus():
    on_gpu = Engine(Bundle.open(), "cuda", exact=True)
    assert on_gpu.device == "cuda"
    assert on_gpu.score(MIXED_LENGTHS) == pytest.approx(
        Engine(Bundle.open(), "cpu", exact=True).score(MIXED_LENGTHS), abs=1e-4
    )


def test_telemetry_is_off_before_onnxruntime_loads():
    watch = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', None);"
        "sys.addaudithook(lambda event, a: event == 'import' and a[0] == 'onnxruntime'"
        " and print(os.environ.get('ORT_DISABLE_TELEMETRY'))); from hatefilter import Scorer"
    )
    assert hatefilter(command=[sys.executable, "-c", watch]).out == b"1\n"


def test_info_shows_the_modes_and_a_clash_of_wheels(scorer):
    text = hatefilter("info").out.decode()
    assert (
        scorer.model_id in text
        and f"{scorer.thresholds['strict']:.4f}" in text
        and runtime.CPU in text
    )
    for name in ("onnxruntime", "onnxruntime_gpu"):
        write(f"{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
    assert "overwrite each other" in hatefilter("info", "--json").json["warning"]


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "50000 100000"},
        {"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"},
    ],
)
def test_a_cgroup_quota_caps_the_threads(files, tmp_path):
    for name, content in files.items():
        write(name, content)
    assert usable_cores(tmp_path) == 1
