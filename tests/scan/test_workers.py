"""Worker processes change nothing but the rate, and never outlive their scan."""

import gzip
import os
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import psutil
import pytest
from helpers import (
    FINE,
    HATE,
    heed_signals,
    jsonl,
    load,
    numbered,
    parse_jsonl,
    patched,
    tree,
    wait_until,
    write,
)

from hatefilter.scan import workers
from hatefilter.scoring.cores import processes_that_fit

# Workers start at once, and the parent scores nothing itself.
ON_WORKERS = patched(
    "from hatefilter.scan import workers; workers.BYTES_PER_WORKER = 1; workers.WORKERS_TO_FEED = 0"
)
RULES = '[[allow]]\nname = "staff"\nfield = "who"\nwords = ["fern"]\n'


@pytest.fixture
def started(monkeypatch):
    found, start = [], workers._Worker.__init__
    monkeypatch.setattr(workers._Worker, "__init__", lambda self: found.append(self) or start(self))
    return found


@pytest.mark.parametrize(
    "options",
    [
        "--output-dir out --rules ../rules.toml --explain",
        "-o all.jsonl.gz --only flagged --fields text --rejects rejects.jsonl",
        "-o all.csv --seen .seen.db --source",
    ],
)
def test_workers_write_what_one_process_writes(command, monkeypatch, started, options):
    rows = pl.DataFrame({"who": ["fern", "ash"] * 90, "text": [HATE, HATE, f"={FINE}"] * 60})
    write("rules.toml", RULES)
    write("in/a.jsonl.gz", gzip.compress(numbered(300) + b"oops\n" + numbered(70)))
    write("in/b.csv", rows.write_csv())
    rows.write_parquet("in/c.parquet")
    monkeypatch.setattr("hatefilter.formats.blocks.MOST_LINES", 40)
    monkeypatch.setattr("hatefilter.scan.batching.BATCH_SIZE", 8000)

    def scanned(folder):
        os.mkdir(folder)
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            command("scan", "../in", *options.split(), "-j", 2, "--summary", ".summary", expect=3)
        files = {name: content for name, content in tree(folder).items() if name[0] != "."}
        return files, load(f"{folder}/.summary") | {"seconds": 0}

    alone = scanned("alone")
    assert alone[1]["flagged"] and not started
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    monkeypatch.setattr(workers, "WORKERS_TO_FEED", 0)
    assert scanned("shared") == alone
    assert [(each.is_lost, each.process.returncode) for each in started] == [(False, -9)] * 2


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("print('hello'); ", ""),
        ("import os; os.write(1, b'Ix\\n'); ", "ended early"),
        (None, "cannot start"),
    ],
    ids=["a library prints", "a bad answer", "no process"],
)
def test_a_worker_at_fault_changes_no_result(command, monkeypatch, before, said):
    alone = command("scan", write("in.jsonl", numbered(20))).out
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 100)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    if before:
        monkeypatch.setattr(workers, "_START", before + workers._START)
        monkeypatch.setattr(workers.Processes, "run", after_the_workers(workers.Processes.run))
    else:
        monkeypatch.setattr("sys.executable", "missing")
    run = command("scan", "in.jsonl", "-j", 2)
    assert run.out == alone and said in run.err and run.err.count("\n") == bool(said)


def after_the_workers(run):
    def waiting(self, tasks):
        wait_until(lambda: self._ready or self._workers[0].is_lost)
        return run(self, tasks)

    return waiting


@contextmanager
def scan_with_a_worker():
    """It has answered a first record, and its input is still open."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*ON_WORKERS, "scan", "--jobs", "1"]
    with subprocess.Popen(command, **pipes, bufsize=0, preexec_fn=heed_signals) as process:
        process.stdin.write(jsonl(FINE))
        assert process.stdout.readline()
        (worker,) = psutil.Process(process.pid).children()
        yield process, worker
        wait_until(lambda: not is_alive(worker), 30)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_workers_share_is_done_by_its_parent():
    with scan_with_a_worker() as (process, worker):
        worker.kill()
        out, err = process.communicate(numbered(20))
    assert [record["id"] for record in parse_jsonl(out)] == list(range(20))
    assert process.returncode == 0 and err.count(b"\n") == 1 and b"worker" in err


@pytest.mark.parametrize(
    ("stop", "code", "said"),
    [
        (signal.SIGINT, 130, b"interrupted."),
        (signal.SIGTERM, 143, b"terminated."),
        (signal.SIGKILL, -9, b""),
        (None, 0, b""),
    ],
    ids=["Ctrl-C", "SIGTERM", "SIGKILL", "closed pipe"],
)
def test_a_stopped_scan_leaves_no_process(stop, code, said):
    with scan_with_a_worker() as (process, _):
        if stop:
            process.send_signal(stop)
        else:
            process.stdout.close()
            process.stdin.write(jsonl(FINE))
        assert process.wait(60) == code
        assert process.stderr.read().removeprefix(b"hatefilter:").strip() == said


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_leaves_no_process(command, monkeypatch, started):
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 1)
    run = command("scan", write("in.jsonl", numbered(9)), "-o", "/dev/full", "-j", 2, expect=4)
    assert "No space left" in run.err and "worker" not in run.err
    assert [each.process.returncode for each in started] == [-9]


@pytest.mark.parametrize(
    ("name", "content", "count"),
    [
        ("memory.max", "268435456", 1),
        ("memory.max", "1073741824", 3),
        ("memory/memory.limit_in_bytes", "1073741824", 3),
    ],
)
def test_a_containers_memory_caps_the_processes(name, content, count, tmp_path):
    write(name, content)
    assert processes_that_fit(tmp_path) == count
    write(name, "max")
    assert processes_that_fit(tmp_path) > 1000


def test_a_worker_that_is_still_loading_at_the_end_is_not_lost(monkeypatch, started, capsys):
    monkeypatch.setattr(workers, "_START", "import time; time.sleep(60)")
    before = set(threading.enumerate())
    pool = workers.Processes("an assignment", cores=2)
    pool.expect(workers.BYTES_PER_WORKER)
    waiting = set(threading.enumerate()) - before
    pool.close()
    for thread in waiting:
        thread.join()
    assert [each.is_lost for each in started] == [False] and not capsys.readouterr().err


def test_the_parent_scores_only_what_its_workers_have_no_room_for():
    pool = workers.Processes("an assignment", cores=2)
    pool._idle.put("a worker")
    assert [pool._next_idle(), pool._next_idle()] == ["a worker", None]
