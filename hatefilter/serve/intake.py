"""Take requests in as far as there is room for them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from starlette.requests import Request

from hatefilter.serve import limits
from hatefilter.serve.exchange import RefusalError, overloaded


class Intake:
    def __init__(self) -> None:
        self._requests = self._bytes = 0

    @asynccontextmanager
    async def body_of(self, request: Request) -> AsyncIterator[bytes]:
        """The body counts as held, and the time to score it runs, until the block ends."""
        _limit_size(int(request.headers.get("content-length", 0)))
        if self._requests >= limits.REQUESTS_IN_FLIGHT:
            raise overloaded()
        self._requests += 1
        body = bytearray()
        try:
            # Counted as they arrive, or a mere claim of a large body would use up the room.
            async for chunk in request.stream():
                body += chunk
                self._bytes += len(chunk)
                _limit_size(len(body))
                if self._bytes > limits.HELD_BYTES:
                    raise overloaded()
            async with asyncio.timeout(limits.SCORING_SECONDS):
                yield bytes(body)
        except TimeoutError:
            raise RefusalError(
                f"Not scored within {limits.SCORING_SECONDS:.0f} seconds. Send less at a time.",
                HTTPStatus.SERVICE_UNAVAILABLE,
            ) from None
        finally:
            self._requests -= 1
            self._bytes -= len(body)


def _limit_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise RefusalError(
            f"The body is larger than the limit of {limits.BODY_BYTES >> 20} MB. Split it up.",
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
        )
