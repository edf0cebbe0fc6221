import asyncio
import os
import socket
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvloop
from serving import HOST, Client

from hatefilter.serve import listening
from hatefilter.serve.access import Access
from hatefilter.serve.app import build_app
from hatefilter.serve.server import build_server
from hatefilter.serve.service import Service
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """The real clients must reach neither their makers' hosts nor a proxy."""
    for name in [*os.environ]:
        if name.lower().endswith("_proxy") or name.startswith(
            ("OPENAI_", "GOOGLE_", "HATEFILTER_API_KEY")
        ):
            monkeypatch.delenv(name)
    look_up = socket.getaddrinfo

    def look_up_loopback(host, *rest, **named):
        if host != HOST:
            pytest.fail(f"a client tried to reach {host}")
        return look_up(host, *rest, **named)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_loopback)


@pytest.fixture(scope="session")
def loop():
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield loop
    loop.call_soon_threadsafe(loop.stop)


def load_service(model=None, **options):
    choice = ModelChoice(model, "cpu", 2)
    return Service(choice, *choice.resolve(ScoringOptions(**options)))


@contextmanager
def running(loop, service, access):
    listener = listening.listen(listening.address_of(HOST), 0)
    # Or the system would take in megabytes of an unread answer.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)
    client, server = Client(listener.getsockname()[1]), build_server(build_app(service, access))
    serving = asyncio.run_coroutine_threadsafe(server.serve([listener]), loop)
    try:
        yield client
    finally:
        server.should_exit = True
        serving.result(60)


@pytest.fixture(scope="session")
def service():
    return load_service()


@pytest.fixture(scope="session")
def server(loop, service):
    with running(loop, service, Access()) as client:
        yield client


@pytest.fixture
def start(loop, service):
    """Starts a further server, with other access or other scoring options."""
    with ExitStack() as servers:

        def start(access=None, **options):
            own = load_service(**options) if options else service
            return servers.enter_context(running(loop, own, access or Access()))

        yield start
