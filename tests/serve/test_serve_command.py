"""`hatefilter serve` as a process, and its refusals to start."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import FINE, HATE, heed_signals, patched, write
from serving import ANALYZE, HOST, JUDGE, KEY, Client, analysis, answer_on, head

from hatefilter.serve import listening

REFUSE_CONNECTIONS = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_it_keeps_nothing_and_finishes_its_requests_when_stopped(stop):
    arguments = ["serve", "--port", "0", "--key-file", write("key", KEY), "--harms"]
    with subprocess.Popen(
        [*patched(REFUSE_CONNECTIONS), *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=heed_signals,
    ) as process:
        try:
            said = process.stdout.readline()
            found = re.fullmatch(
                rf"hatefilter: Listening on http://{HOST}:(\d+) with a key\n", said
            )
            server = Client(int(found[1]))
            assert server.call(f"{ANALYZE}?key={KEY}", analysis(FINE)).status == 200
            assert server.call(f"{ANALYZE}?key={KEY}", FINE).status == 400
            body = json.dumps({"texts": [HATE]})
            waiting = head(f"{JUDGE}?key={KEY}", len(body), "Expect: 100-continue")
            with server.send("") as idle, server.send(waiting) as in_flight:
                assert in_flight.recv(100).startswith(b"HTTP/1.1 100")
                process.send_signal(stop)
                assert idle.recv(100) == b""
                in_flight.sendall(body.encode())
                (result,) = answer_on(in_flight).json["results"]
            assert result["hate_flag"] and "harm_threat" in result
            assert process.wait(60) == 0 and process.stdout.read() == ""
        finally:
            process.kill()
    assert list(Path().iterdir()) == [Path("key")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "needs a key"),
        (["--host", "forum.example"], "no IP address"),
        (["--no-key", "--key-file", "key"], "Leave out one"),
        (["--public-url", "forum.example"], "--public-url takes"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_bound(
    command, monkeypatch, arguments, message
):
    write("key", KEY)
    monkeypatch.setattr(listening, "listen", lambda *_: pytest.fail("it would listen"))
    assert message in command("serve", *arguments, expect=2).err


def test_a_port_in_use_is_named(command, server):
    assert f"port {server.port}" in command("serve", "--port", server.port, expect=4).err


def test_without_the_extra_it_prints_the_install_command(command, monkeypatch):
    monkeypatch.delitem(sys.modules, "hatefilter.serve.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in command("serve", "--port", "0", expect=2).err
