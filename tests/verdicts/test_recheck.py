"""`--recheck`: its scores, and how a run behaves while the transformer works."""

import signal
import threading
from contextlib import suppress
from types import SimpleNamespace

import msgspec
import pytest
from helpers import (
    DATA,
    FINE,
    GARDENING,
    HATE,
    THREAT,
    jsonl,
    load,
    patched,
    scan,
    start_scan,
    write,
)

from hatefilter import Filter
from hatefilter.records.batch import Batch, Record
from hatefilter.scan.batching import through_batches
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.transformer import Transformer
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions

# Far more than the transformer could read within a test's wait.
FLOOD = 16_000
TELLS_WHAT_IT_LOADS = patched(
    """
import os, sys
from hatefilter.scoring.bundle import Bundle
def read(self, name, read=Bundle.read):
    print(name, file=sys.stderr)
    return read(self, name)
def leave(code, leave=os._exit):
    print(*{"tokenizers", "fasttext"} & sys.modules.keys(), file=sys.stderr, flush=True)
    leave(code)
Bundle.read, os._exit = read, leave
"""
)


def records(*texts):
    return [Record(at, at, None, [("text", text)]) for at, text in enumerate(texts, 1)]


@pytest.fixture(scope="module")
def judge():
    choice = ModelChoice(device="cpu")
    return choice.load(*choice.resolve(ScoringOptions(recheck=True, flag_on=(("threat", 0.3),))))


@pytest.fixture(scope="module")
def by_passages():
    return Filter(recheck=True, model=DATA / "release_0_2_0" / "format_3", device="cpu")


def test_a_score_depends_on_neither_its_batch_nor_the_jobs(judge, command):
    texts = [HATE, FINE, THREAT, f"{GARDENING * 6}{HATE}", f"{HATE} Honestly."]
    together = judge.judge_texts(texts).as_dicts()
    assert together == [judge.judge_texts([text]).as_dicts()[0] for text in texts]

    source = write("in.jsonl", jsonl(*texts))
    options = "--recheck --flag-on threat=0.3 --device cpu --jobs 3 --summary summary.json"
    scanned = command("scan", source, *options.split()).records
    assert [{name: each[name] for name in together[0]} for each in scanned] == together
    threshold = Bundle.open().config.threshold("balanced", recheck=True)
    assert (load("summary.json")["threshold"], load("summary.json")["recheck"]) == (threshold, True)

    first = command("scan", source, "--harms", "--device", "cpu").records
    assert first[0]["hate_score"] != together[0]["hate_score"]
    assert first[1]["hate_score"] == together[1]["hate_score"]
    assert first[2]["harm_threat"] != scanned[2]["harm_threat"]


@pytest.mark.parametrize(
    "text",
    [
        GARDENING * 20 + HATE,
        "😀" * 400 + " " + HATE,
        "😀 " * 400 + HATE,
        HATE.replace("Immigrants", "1mm1grants").replace("vermin", "v e r m i n"),
        HATE.replace(" ", " _" * 50 + " "),
        HATE.replace(" ", "+"),
        HATE + "!" * 300,
        f"{HATE} {'-=+~' * 50_000}",
        f"{HATE} {'ha' * 200}",
        HATE + "".join(map(chr, range(0x1F330, 0x1F370))),
        f"{HATE} {GARDENING * 3}",
    ],
    ids="late emoji spaced-emoji disguised signs plus marks flood laughter varied chat".split(),
)
def test_hidden_hate_stays_flagged(judge, by_passages, text):
    assert judge.judge_texts([text]).reasons == {0: "hate"}
    assert by_passages.judge([text])["hate_flag"].item()


@pytest.mark.parametrize(("repeats", "whole"), [(4, True), (100, False)], ids=["comment", "book"])
def test_all_but_a_book_is_read_whole(judge, by_passages, monkeypatch, repeats, whole):
    read, log_odds = [], Transformer.log_odds
    monkeypatch.setattr(
        Transformer, "log_odds", lambda self, text: read.append(text) or log_odds(self, text)
    )
    text = f"{GARDENING * repeats}{HATE}".lower()
    assert judge.judge_texts([text]).reasons == {0: "hate"}
    assert (read == [text]) == whole and len(read) == 1
    by_passages.judge([text])
    assert len(read[1].split()) == 32


def test_a_plain_scan_loads_no_further_model():
    loaded = set(scan(stdin=jsonl(HATE, FINE), command=TELLS_WHAT_IT_LOADS).err.split())
    assert loaded - {"gate.onnx"} == {"vocab.json", "model.onnx"}


def test_every_thread_works_on_a_small_input():
    source = SimpleNamespace(read=lambda deliver: deliver(Batch.of(records(*[GARDENING] * 150))))
    meeting = threading.Barrier(2, timeout=30)
    assert set(through_batches(source, lambda _: meeting.wait(), 2, recheck=True)) == {0, 1}


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (None, 0)])
def test_a_flood_of_hate_comes_out_as_it_is_read_and_can_be_stopped(stop, code):
    def heed_ctrl_c():  # a shell's background job would hand down an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start_scan("--recheck", "--jobs", 1, preexec_fn=heed_ctrl_c) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        process.stdin.write(jsonl(HATE))
        process.stdin.flush()
        assert process.stdout.readline()  # while the pipe is still open
        flood = jsonl(*(f"{HATE} {number}" for number in range(FLOOD)))
        threading.Thread(target=pour, args=(process.stdin.raw, flood), daemon=True).start()
        assert process.stdout.readline()
        process.send_signal(stop) if stop else process.stdout.close()
        assert process.wait() == code
        watchdog.cancel()


def pour(pipe, content):
    with suppress(OSError, ValueError):  # the run ends long before it has read all
        pipe.write(content)


def test_a_harm_with_a_floor_of_its_own_can_gain_a_flag(bundle_copy):
    def flags(harms):
        recheck = msgspec.to_builtins(Bundle.open().config.recheck) | {"harms": harms}
        judging = Filter(
            model=bundle_copy(recheck=recheck), recheck=True, flag_on={"threat": 0.9999}
        )
        return judging.judge([THREAT, FINE])["hate_flag"].to_list()

    assert flags({}) == flags({"threat": {"offset": 20}}) == [False, False]
    assert flags({"threat": {"floor": 0.3, "offset": 20}}) == [True, False]
