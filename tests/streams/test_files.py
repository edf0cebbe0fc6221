"""Files that change under a scan, and outputs that are more than plain files."""

import os
import pty
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import COMMAND, FINE, jsonl, write

from hatefilter.errors import InputError, OutputError
from hatefilter.streams.blocks import BLOCK_BYTES, PAUSE, open_blocks
from hatefilter.streams.destination import open_destination

LOG = b"an earlier line\n" * (BLOCK_BYTES // 4)


def opened(path):
    return open_blocks(str(path), lambda count: None)


@pytest.mark.parametrize(
    "after", [b"", LOG[:-16], LOG.upper() * 2], ids=["emptied", "shortened", "rewritten"]
)
def test_an_input_that_is_truncated_meanwhile_fails(after):
    blocks = opened(write("a.log", LOG))
    next(blocks)
    write("a.log", after)
    with pytest.raises(InputError, match="truncated"):
        list(blocks)


def test_an_input_may_grow_meanwhile():
    blocks = opened(write("a.log", LOG))
    first = next(blocks)
    with open("a.log", "ab") as file:
        file.write(b"more\n")
    assert first + b"".join(blocks) == LOG + b"more\n"


def test_a_pipe_pauses_and_goes_on():
    reading, writing = os.pipe()
    blocks = opened(f"/dev/fd/{reading}")
    os.close(reading)
    os.write(writing, b"first\n")
    assert [next(blocks), next(blocks)] == [b"first\n", PAUSE]

    def send_the_rest():
        with open(writing, "wb") as pipe:
            pipe.write(LOG)

    threading.Thread(target=send_the_rest).start()
    assert b"".join(blocks) == LOG


def test_a_pipe_with_a_backlog_gives_the_blocks_of_a_file_however_slowly_they_are_used(monkeypatch):
    monkeypatch.setattr("hatefilter.streams.blocks.SECONDS_TO_FILL_A_BLOCK", 60)
    clock = [0]
    fake_time = SimpleNamespace(monotonic=lambda: clock[0])
    monkeypatch.setattr("hatefilter.streams.blocks.time", fake_time)
    with subprocess.Popen(["cat", write("a.log", LOG + b"end")], stdout=subprocess.PIPE) as cat:
        for pair in zip(opened(f"/dev/fd/{cat.stdout.fileno()}"), opened("a.log"), strict=True):
            assert pair[0] == pair[1]
            clock[0] += 600


@pytest.mark.parametrize("through_a_link", [False, True])
def test_a_name_for_an_open_file_appends_to_it(through_a_link):
    with write("log", "earlier\n").open("ab") as log:
        name = Path(f"/dev/fd/{log.fileno()}")
        Path("stdout").symlink_to(name)
        with open_destination(Path("stdout") if through_a_link else name) as add:
            add(b"results\n")
            assert Path("log").read_text() == "earlier\nresults\n"
        log.write(b"later\n")
    assert Path("log").read_text() == "earlier\nresults\nlater\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_a_replaced_file_keeps_its_owner_group_and_mode():
    earlier = write("out", "earlier")
    os.chown(earlier, 1234, 5678)
    earlier.chmod(0o640)
    with open_destination(earlier) as add:
        add(b"later")
    status = earlier.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o640)
    assert earlier.read_text() == "later"


def test_a_link_loop_as_output_is_named():
    Path("loop").symlink_to("loop")
    with pytest.raises(OutputError, match="symbolic links"), open_destination(Path("loop")):
        pass


def test_a_terminal_named_as_output_gets_no_control_codes():
    ours, theirs = pty.openpty()
    with open_destination(Path(os.ttyname(theirs))) as add:
        add(b"red \x1b[31m")
    assert os.read(ours, 99) == b"red \\u001b[31m"
    os.close(ours)
    os.close(theirs)


def test_no_progress_bar_is_drawn_where_a_pager_may_be():
    ours, theirs = pty.openpty()
    command = [*COMMAND, "scan", write("a.jsonl", jsonl(FINE))]
    subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, check=True)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert b"1 read" in shown and b"\x1b" not in shown and b"bytes" not in shown
