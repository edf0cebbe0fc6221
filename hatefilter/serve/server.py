"""uvicorn, with the limits on connections that it lacks."""

import asyncio
import math
from http import HTTPStatus
from itertools import chain
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from hatefilter.serve import limits


class LimitedConnection(HttpToolsProtocol):
    """uvicorn would wait for ever on a slow client, and keep any amount of headers or answers.

    Here a connection always has a deadline for its next step, and is dropped when it passes.
    """

    _alarm: asyncio.TimerHandle | None = None
    _alarm_time = _drop_time = math.inf
    _header_bytes = 0  # since the headers ended or a piece of the body came, so trailers count too
    _awaits_body = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._allow(limits.SENDING_SECONDS)
        if len(self.connections) > limits.CONNECTIONS:
            self._turn_away(HTTPStatus.SERVICE_UNAVAILABLE, f"Retry-After: {limits.RETRY_SECONDS}")

    def connection_lost(self, exc: Exception | None) -> None:
        if self._alarm:
            self._alarm.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)
        super().data_received(data if self._awaits_body else _without_upgrade(data))
        if self._header_bytes > limits.HEADER_BYTES:
            self._turn_away(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        elif len(self.pipeline) > limits.PIPELINED:
            self.transport.abort()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._allow(limits.SENDING_SECONDS)

    def on_headers_complete(self) -> None:
        self._header_bytes, self._awaits_body = 0, True
        super().on_headers_complete()
        # They may have come whole, in one piece.
        if len(self.url) + sum(map(len, chain.from_iterable(self.headers))) > limits.HEADER_BYTES:
            self.cycle.disconnected = True
            self._turn_away(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._awaits_body = False
        super().on_message_complete()
        self._allow(limits.SCORING_SECONDS + limits.SENDING_SECONDS)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._allow(limits.IDLE_SECONDS + limits.SENDING_SECONDS)
        if self.transport.get_write_buffer_size() and self._unread_by_others() > limits.HELD_BYTES:
            self.transport.abort()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        """An answer made behind an unread one would wait in memory, where no limit counts it."""

        async def once_read(*call: Any) -> None:
            await self.flow.drain()
            await app(*call)

        super()._start_asgi_task(cycle, once_read if self.flow.write_paused else app)

    def _unread_by_others(self) -> int:
        others = (each for each in self.connections if each is not self)
        return sum(each.transport.get_write_buffer_size() for each in others)

    def _allow(self, seconds: float) -> None:
        """Timers are costly, so the one that is set stays unless it would ring too late."""
        self._drop_time = self.loop.time() + seconds
        if self._drop_time < self._alarm_time:
            self._set_alarm()

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm_time = self._drop_time
        self._alarm = self.loop.call_at(self._alarm_time, self._ring)

    def _ring(self) -> None:
        if self._drop_time > self._alarm_time:
            self._set_alarm()
        else:
            self.transport.abort()

    def _turn_away(self, status: HTTPStatus, *headers: str) -> None:
        if not self.transport.is_closing():
            lines = (f"HTTP/1.1 {status.value} {status.phrase}", *headers, "Content-Length: 0")
            self.transport.write("\r\n".join((*lines, "Connection: close", "", "")).encode())
            self.transport.close()


def _without_upgrade(data: bytes) -> bytes:
    """Java's client offers HTTP/2 with every request, on which the parser would skip the body."""
    head, blank_line, body = data.partition(b"\r\n\r\n")
    return head.replace(b"\r\nUpgrade: h2c", b"") + blank_line + body


def build_server(app: ASGIApp) -> uvicorn.Server:
    """Its log is off: a request line may hold the key, and a traceback a comment."""
    config = uvicorn.Config(
        app,
        http=LimitedConnection,
        ws="none",
        lifespan="off",
        workers=1,
        log_config=None,
        log_level="critical",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=limits.IDLE_SECONDS,
        timeout_graceful_shutdown=int(limits.SENDING_SECONDS + limits.SCORING_SECONDS),
    )
    return uvicorn.Server(config)
