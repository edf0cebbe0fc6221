"""Load `hatefilter serve` over loopback, with one comment in each request."""

import asyncio
import json
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle

import numpy as np
import psutil
import uvloop

from benchmarks.files import Files
from benchmarks.timing import HATEFILTER
from hatefilter.errors import HatefilterError
from hatefilter.serve.listening import KEY_VARIABLE
from hatefilter.serve.perspective.calls import COMMENT_BYTES
from train.evaluation.markdown import markdown_table

HOST, KEY = "127.0.0.1", "benchmark"
PERSPECTIVE, OPENAI, NATIVE = "/v1alpha1/comments:analyze", "/v1/moderations", "/v1/judge"
# By the server's options: the route, and how many clients call it.
CASES = {
    (): [(PERSPECTIVE, 1), (PERSPECTIVE, 32), (OPENAI, 1), (OPENAI, 32), (NATIVE, 1), (NATIVE, 32)],
    ("--recheck",): [(PERSPECTIVE, 1), (PERSPECTIVE, 32)],
}
WARM_UP_SHARE = 0.1
HEADER = ["Route", "Clients", "Requests/s", "Median ms", "p99 ms", "Refused", "CPU ms each", "MB"]


def print_serving(files: Files, seconds: float) -> None:
    texts = files.comments["text"]
    comments = cycle(texts.filter(texts.str.len_bytes() <= COMMENT_BYTES).to_list())
    rows = []
    for options, cases in CASES.items():
        with _server(options) as (process, port):
            for route, clients in cases:
                requests = (_request(route, text) for text in comments)
                uvloop.run(_load(port, requests, clients, seconds * WARM_UP_SHARE))
                figures = _measure(process, port, requests, clients, seconds)
                rows.append([" ".join((route, *options)), str(clients), *figures])
    print(markdown_table(HEADER, rows))


@contextmanager
def _server(options: Sequence[str]) -> Iterator[tuple[psutil.Process, int]]:
    command = ["env", f"{KEY_VARIABLE}={KEY}", *HATEFILTER, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = ""
            for line in server.stderr or ():
                if found := re.search(rf"http://{HOST}:(\d+)", line):
                    yield psutil.Process(server.pid), int(found[1])
                    return
            raise HatefilterError(f"The server did not start: {line}")
        finally:
            server.terminate()


def _request(route: str, text: str) -> bytes:
    bodies = {
        PERSPECTIVE: {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}},
        OPENAI: {"input": text},
        NATIVE: {"texts": [text]},
    }
    body = json.dumps(bodies[route])
    return (
        f"POST {route} HTTP/1.1\r\nHost: {HOST}\r\nAuthorization: Bearer {KEY}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


def _measure(
    server: psutil.Process, port: int, requests: Iterator[bytes], clients: int, seconds: float
) -> list[str]:
    started, cpu_before = time.perf_counter(), sum(server.cpu_times()[:2])
    answers = uvloop.run(_load(port, requests, clients, seconds))
    elapsed, cpu = time.perf_counter() - started, sum(server.cpu_times()[:2]) - cpu_before
    latencies, refusals = zip(*answers, strict=True)
    return [
        f"{len(answers) / elapsed:,.0f}",
        *(f"{1000 * each:.1f}" for each in np.percentile(latencies, [50, 99])),
        f"{np.mean(refusals):.1%}",
        f"{1000 * cpu / len(answers):.2f}",
        f"{server.memory_info().rss / 1e6:.0f}",
    ]


async def _load(
    port: int, requests: Iterator[bytes], clients: int, seconds: float
) -> list[tuple[float, bool]]:
    """Each answer's seconds, and whether it refuses the comment's language.

    The clients are bare sockets: an HTTP library would take more of the cores than the server.
    """
    answers, end = [], time.perf_counter() + seconds

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        while (sent := time.perf_counter()) < end:
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            is_refused = not head.startswith(b"HTTP/1.1 200")
            if is_refused and b"LANGUAGE_NOT_SUPPORTED" not in body:
                raise HatefilterError(f"The server answered: {body.decode()}")
            answers.append((time.perf_counter() - sent, is_refused))
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return answers
