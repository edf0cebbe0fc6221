"""Who may call, and the limits."""

import asyncio
import gzip
import json
import re
import socket
import zlib
from contextlib import suppress

import pytest
from helpers import FINE, wait_until, write
from serving import ANALYZE, JUDGE, KEY, MODERATIONS, analysis, answer_on, begin_request, head

from hatefilter.errors import UsageError
from hatefilter.serve import limits
from hatefilter.serve.access import Access
from hatefilter.serve.listening import KEY_VARIABLE, address_of, checked_public_url, key_for
from hatefilter.serve.server import LimitedConnection
from hatefilter.verdicts.judge import Judge

BODY = json.dumps({"texts": [FINE]})
LAST = head(JUDGE, len(BODY), "Connection: close") + BODY
LARGE = 1 << 20
DISCOVERY = "/$discovery/rest?version=v1alpha1"


def echoed(size):
    """A request whose answer is as long as that."""
    body = json.dumps(analysis(FINE, clientToken="x" * size))
    return head(ANALYZE, len(body)) + body


def received(connection):
    """All that arrives until the server ends the connection."""
    content = b""
    with connection, suppress(ConnectionError):
        while more := connection.recv(1 << 20):
            content += more
    return content


def left_unread(server):
    connection = server.send(echoed(LARGE))
    assert connection.recv(1, socket.MSG_PEEK)
    return connection


def is_dropped(connection):
    with connection, suppress(ConnectionError):
        return connection.recv(100) == b""
    return True


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1"])
def test_any_address_but_loopback_needs_a_key_or_the_word_to_go_without(host, monkeypatch):
    address = address_of(host)
    with pytest.raises(UsageError, match="needs a key"):
        key_for(address, None, no_key=False)
    assert key_for(address, None, no_key=True) is None
    assert key_for(address, write("key", f"\ufeff{KEY}\r\n"), no_key=False) == KEY
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    assert key_for(address, None, no_key=False) == KEY


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1", "[::1]"])
def test_loopback_needs_no_key(host):
    assert key_for(address_of(host), None, no_key=False) is None


@pytest.mark.parametrize("content", ["", "\n", "two words", "one\ntwo"])
def test_an_unfit_key_never_opens_the_server(content, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, content)
    for file in (None, write("key", content)):
        with pytest.raises(UsageError, match="the key alone"):
            key_for(address_of("localhost"), file, no_key=False)


def test_a_key_guards_every_route_that_scores(start):
    server = start(Access(KEY))
    for offer in ({}, {"Authorization": f"Bearer {KEY}x"}, {"X-Goog-Api-Key": "é"}):
        statuses = [server.call(path, BODY, offer).status for path in (JUDGE, MODERATIONS, ANALYZE)]
        assert statuses == [401, 401, 403]
    for offer in ({"Authorization": f"bearer {KEY}"}, {"X-Goog-Api-Key": KEY}):
        assert server.call(ANALYZE, analysis(FINE), offer).status == 200
    assert server.call(f"{JUDGE}?key={KEY}", BODY).status == 200
    assert server.call("/health").json["status"] == "ok"


def test_without_a_key_no_web_page_may_call(server):
    assert server.call(JUDGE, BODY, {"Origin": "https://page.example"}).status == 403
    assert server.call(JUDGE, BODY, {"Host": "page.example"}).status == 403
    assert server.call(JUDGE, BODY, {"Host": f"localhost:{server.port}"}).status == 200


@pytest.mark.parametrize("key", [None, KEY])
def test_a_browsers_preflight_is_refused_with_the_reason(start, key):
    server = start(Access(key))
    asking = {"Origin": "https://page.example", "Access-Control-Request-Method": "POST"}
    for path in (f"{ANALYZE}?key={KEY}", "/batch", MODERATIONS, JUDGE, DISCOVERY):
        answer = server.call(path, None, asking, "OPTIONS")
        assert answer.status == 403 and "cross-origin" in answer.error["message"]
        assert "Access-Control-Allow-Origin" not in answer.headers


def test_discovery_names_this_server_and_asks_for_no_credentials(server, start):
    document = server.call(DISCOVERY).json
    assert document["rootUrl"] == f"{server.url}/" and "auth" not in document
    forwarded = {"X-Forwarded-Host": "other.example"}
    assert "--public-url" in server.call(DISCOVERY, None, forwarded).error["message"]
    proxied = start(Access(public_url=checked_public_url("https://forum.example/scores")))
    document = proxied.call(DISCOVERY, None, {"Host": "forum.example", **forwarded}).json
    assert document["rootUrl"] == "https://forum.example/scores/"


@pytest.mark.parametrize("path", [ANALYZE, MODERATIONS, JUDGE])
def test_a_bad_body_gets_a_clear_error(server, path):
    wrong_types = '{"comment": 1, "input": {}, "texts": 1}'
    for body in (b"", b"\xff", "[]", "null", '{"a": ', "[" * 100_000, "1" * 5000, wrong_types):
        answer = server.call(path, body)
        assert answer.status == 400 and answer.error["message"]


@pytest.mark.parametrize(("path", "body"), [("/moderations", BODY), ("/", None), (JUDGE, None)])
def test_an_unknown_route_lists_the_known_ones(server, path, body):
    answer = server.call(path, body)
    assert answer.status == 404 and f"POST {MODERATIONS}" in answer.error["message"]


def test_an_offer_of_http2_keeps_the_body(server):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": ""}
    assert server.call(JUDGE, BODY, offer).json == server.call(JUDGE, BODY).json


def test_a_large_body_is_refused_whether_announced_or_not(server):
    with server.send(head(JUDGE, limits.BODY_BYTES + 1)) as connection:
        assert answer_on(connection).status == 413
    assert server.call(JUDGE, iter([b" " * limits.BODY_BYTES, b" "])).status == 413
    assert server.call(JUDGE, BODY.ljust(limits.BODY_BYTES)).status == 200


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [("gzip", gzip.compress), ("X-GZIP", gzip.compress), ("deflate", zlib.compress)],
)
def test_a_compressed_body_is_read_within_the_limit(server, encoding, compress):
    headers, plain = {"Content-Encoding": encoding}, server.call(JUDGE, BODY).json
    # In chunks, as Google's client for Java sends it.
    chunks = (bytes([byte]) for byte in compress(BODY.encode()))
    assert server.call(JUDGE, chunks, headers).json == plain
    largest = BODY.ljust(limits.BODY_BYTES).encode()
    assert server.call(JUDGE, compress(largest), headers).json == plain
    assert server.call(JUDGE, compress(largest + b" "), headers).status == 413
    body = compress(json.dumps(analysis(FINE)).encode())
    assert server.call(ANALYZE, body, headers).json == server.call(ANALYZE, analysis(FINE)).json


def test_a_body_that_cannot_be_decompressed_gets_a_clear_error(server):
    whole = gzip.compress(BODY.encode())
    for body in (b"", BODY, whole[:-1], whole[:-8] + bytes(8), whole + whole):
        answer = server.call(JUDGE, body, {"Content-Encoding": "gzip"})
        assert answer.status == 400 and "Content-Encoding" in answer.error["message"]
    assert server.call(JUDGE, BODY, {"Content-Encoding": "br"}).status == 415
    assert server.call(JUDGE, BODY, {"Content-Encoding": "identity"}).status == 200


@pytest.mark.parametrize("end", ["", "\r\n\r\n"])
def test_long_headers_are_refused(server, end):
    with server.send(f"GET /health HTTP/1.1\r\nX: {'x' * limits.HEADER_BYTES}{end}") as connection:
        assert answer_on(connection).status == 431


@pytest.mark.parametrize("sent", ["", "POST /v1/jud", head(JUDGE, 100) + "{"])
def test_a_slow_client_is_dropped(server, monkeypatch, sent):
    monkeypatch.setattr(limits, "SENDING_SECONDS", 0.1)
    assert is_dropped(server.send(sent))


def test_a_connection_in_use_outlives_its_first_deadline(server, loop, monkeypatch):
    """The alarm is held back until the first answer has come, however long that takes."""
    due = []
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SENDING_SECONDS", 0)
        patch.setattr(LimitedConnection, "_ring", lambda self: due.append(self))
        connection = server.send(echoed(1))
        assert answer_on(connection).status == 200
        wait_until(lambda: due)

    async def ring():
        for each in due:
            each._ring()

    with connection:
        asyncio.run_coroutine_threadsafe(ring(), loop).result(60)
        connection.sendall(LAST.encode())
        assert answer_on(connection).status == 200


def test_pipelined_requests_are_answered_in_order_up_to_the_limit(server):
    sizes = range(1, limits.PIPELINED + 1)
    answers = received(server.send("".join(map(echoed, sizes)) + LAST))
    assert [*map(len, re.findall(rb'"clientToken":"(x+)"', answers))] == [*sizes]
    assert answers.count(b"HTTP/1.1 200") == limits.PIPELINED + 1
    assert received(server.send(echoed(1) * (limits.PIPELINED + 1) + LAST)) == b""
    assert server.call(JUDGE, BODY).status == 200


def test_nothing_is_scored_behind_an_unread_answer(server, monkeypatch):
    judged, judge = [], Judge.judge_texts
    connection = left_unread(server)
    monkeypatch.setattr(Judge, "judge_texts", lambda *call: judged.extend(call[1]) or judge(*call))
    connection.sendall(LAST.encode())
    assert server.call(JUDGE, {"texts": ["another client"]}).status == 200
    assert judged == ["another client"]
    assert received(connection).count(b"HTTP/1.1 200") == 2


def test_unread_answers_are_held_up_to_a_limit(start, monkeypatch):
    server = start()
    monkeypatch.setattr(limits, "HELD_BYTES", LARGE + 1000)
    with left_unread(server) as first, left_unread(server) as second:
        assert len(received(left_unread(server))) < LARGE
        assert server.call(JUDGE, BODY).status == 200
        assert {len(answer_on(each).json["clientToken"]) for each in (first, second)} == {LARGE}


def test_an_answer_is_not_held_for_ever(server, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", -limits.SENDING_SECONDS)  # no time in all
    connection = left_unread(server)
    assert server.call(JUDGE, BODY).status == 200
    assert len(received(connection)) < LARGE


@pytest.mark.parametrize(
    ("limit", "room"),
    [("REQUESTS_IN_FLIGHT", 1), ("CONNECTIONS", 1), ("LARGE_BODIES", 1), ("HELD_BYTES", len(BODY))],
)
def test_overload_gets_503_and_passes(start, monkeypatch, limit, room):
    server = start()
    monkeypatch.setattr(limits, limit, room)
    monkeypatch.setattr(limits, "SMALL_BODY_BYTES", 0)
    with begin_request(server, len(BODY)) as first:
        first.sendall(BODY[:-1].encode())
        answers = []

        def is_refused():
            with suppress(ConnectionError):
                answers.append(server.call(JUDGE, BODY))
                return answers[-1].status == 503

        wait_until(is_refused, 20)
        assert answers[-1].headers["Retry-After"] == "1"
        first.sendall(BODY[-1:].encode())
        assert answer_on(first).status == 200
        first.shutdown(socket.SHUT_WR)
        assert is_dropped(first)
    assert server.call(JUDGE, BODY).status == 200


@pytest.mark.parametrize("limit", ["TEXTS_IN_FLIGHT", "LARGE_BODIES", "HELD_BYTES"])
def test_small_requests_pass_while_there_is_no_room_for_large_ones(server, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 0)
    large = gzip.compress(json.dumps({"texts": [FINE] * 1000}).encode())
    answer = server.call(JUDGE, large, {"Content-Encoding": "gzip"})
    assert (answer.status, answer.headers["Retry-After"]) == (503, "1")
    assert server.call(JUDGE, BODY).status == 200


def test_too_slow_to_score_gets_503(server, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SCORING_SECONDS", 0)
        answer = server.call(JUDGE, BODY)
    assert (answer.status, answer.headers["Retry-After"]) == (503, "1")
    assert server.call(JUDGE, BODY).status == 200


def test_a_fault_is_reported_without_the_comment(server, monkeypatch, capfd):
    def fail(_, texts):
        raise ValueError(texts)

    with monkeypatch.context() as patch:
        patch.setattr(Judge, "judge_texts", fail)
        answer = server.call(JUDGE, BODY)
    logged = capfd.readouterr().err
    assert answer.status == 500 and "ValueError" in logged
    assert "tomatoes" not in logged + answer.body.decode()
    assert server.call(JUDGE, BODY).status == 200
