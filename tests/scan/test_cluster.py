"""A real Dask scheduler and worker processes, with every port on loopback."""

import gzip
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from helpers import (
    FINE,
    FRENCH,
    GERMAN,
    GERMAN_HATE,
    jsonl,
    load,
    numbered,
    patched,
    scan,
    tree,
    wait_until,
    write,
)

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
# Run in a worker as it starts: it dies, as by `kill -9`, before it answers.
DIES_MID_TASK = """
import os
from hatefilter.scan.tasks import TaskRunner
def run_then_die(self, tasks, run=TaskRunner.__call__):
    answer = run(self, tasks)
    return os.kill(os.getpid(), 9) if tasks else answer
TaskRunner.__call__ = run_then_die
"""


class Cluster:
    def __init__(self, stack):
        self._stack = stack
        self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        wait_until(
            lambda: (
                os.path.exists("scheduler.json")
                and Path("scheduler.json").read_text().endswith("}")
            )
        )
        self.address = load("scheduler.json")["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))

    def add_workers(self, *preloads):
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", "dask"]
        workers = [
            self._start(
                "worker", self.address, *options, "--preload", write(f"preload_{at}.py", preload)
            )
            for at, preload in enumerate(preloads)
        ]
        self.client.wait_for_workers(len(preloads), timeout=90)
        return workers

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = self._stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def cluster():
    with ExitStack() as stack:
        yield Cluster(stack)


def test_a_lost_workers_tasks_are_redone_and_the_output_equals_the_local_one(cluster):
    write(
        "in/big.jsonl",
        numbered(9000) + b"oops\n\n" + jsonl(*[{"kind": "like"}] * 9000) + b"[\n" + numbered(9),
    )
    write("in/packed.jsonl.gz", gzip.compress(numbered(3000)))
    write("in/sub/table.csv", "id,text\n1,hello\n")
    write("in/cut.jsonl.gz", gzip.compress(numbered(3000))[:-40])
    scan("in", "--output-dir", "local", "--summary", "local.json", expect=4)

    survivor, victim = cluster.add_workers("", DIES_MID_TASK)
    scan(
        "in",
        "--output-dir",
        "out",
        "--summary",
        "out.json",
        "--scheduler",
        cluster.address,
        "--split-mb",
        0.05,
        expect=4,
    )
    assert (victim.wait(60), survivor.poll()) == (-9, None)
    assert tree("out") == tree("local")
    for name in ("read", "scored", "flagged", "unscored", "malformed"):
        assert load("out.json")[name] == load("local.json")[name]

    on_cluster = "--scheduler", cluster.address, "--split-mb", 0.05
    joined = "in/big.jsonl", "in/sub/table.csv", "--to", "jsonl"
    scan(*joined, "-o", "all.jsonl", *on_cluster, expect=3)
    assert Path("all.jsonl").read_bytes() == scan(*joined, expect=3).out

    unseen = "--seen", "seen.db", *on_cluster
    assert scan(*unseen, stdin=numbered(3000)).out == gzip.decompress(
        Path("local/packed.jsonl.gz").read_bytes()
    )
    later = scan(*unseen, stdin=numbered(3002)).records
    assert [(each["id"], each["hate_flag"]) for each in later] == [(3000, True), (3001, False)]

    def loads():
        from hatefilter.scan import cluster

        return cluster._load.cache_info().misses

    assert list(cluster.client.run(loads).values()) == [1]

    foreign = jsonl(GERMAN, GERMAN_HATE, FRENCH)
    run = scan("--recheck", "--scheduler", cluster.address, stdin=foreign)
    assert run.flags == [False, True, None]


@pytest.mark.parametrize(
    ("preload", "reason"),
    [
        ("import hatefilter; hatefilter.__version__ = '0.0.1'", "version 0.0.1"),
        ("import os; os.environ['HATEFILTER_MODEL'] = 'bundle'", "model another"),
    ],
    ids=["version", "model"],
)
def test_a_worker_that_differs_is_refused(cluster, bundle_copy, preload, reason):
    bundle_copy(model_id="another")
    cluster.add_workers(preload)
    run = scan(
        write("in/a.jsonl", jsonl(FINE)),
        "--output-dir",
        "out",
        "--scheduler",
        cluster.address,
        expect=4,
    )
    assert "refused" in run.err and reason in run.err and not Path("out/a.jsonl").exists()


def test_without_dask_the_install_command_is_named():
    without = patched("import sys; sys.modules['distributed'] = None")
    arguments = (
        write("in/a.jsonl", jsonl(FINE)),
        "--output-dir",
        "out",
        "--scheduler",
        "tcp://127.0.0.1:8786",
    )
    assert ".[cluster]" in scan(*arguments, command=without, expect=2).err
