"""Take requests in as far as there is room for them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from starlette.requests import Request

from hatefilter.serve import limits
from hatefilter.serve.bodies import chunks_of
from hatefilter.serve.exchange import RefusalError, overloaded


class Intake:
    """Large bodies share a room of their own, so that they cannot shut out the small ones."""

    def __init__(self) -> None:
        self._requests = 0
        self._large: dict[int, int] = {}  # sizes, by the request's identity

    @asynccontextmanager
    async def body_of(self, request: Request) -> AsyncIterator[bytes]:
        """The body counts as held, and the time to score it runs, until the block ends."""
        chunks = chunks_of(request)
        if self._requests >= limits.REQUESTS_IN_FLIGHT:
            raise overloaded()
        self._requests += 1
        body = bytearray()
        try:
            # Counted as they arrive, or a mere claim of a large body would use up the room.
            async for chunk in chunks:
                body += chunk
                if len(body) > limits.SMALL_BODY_BYTES:
                    self._hold(request, len(body))
            async with asyncio.timeout(limits.SCORING_SECONDS):
                yield bytes(body)
        except TimeoutError:
            raise RefusalError(
                f"Not scored within {limits.SCORING_SECONDS:.0f} seconds. Send less at a time.",
                HTTPStatus.SERVICE_UNAVAILABLE,
            ) from None
        finally:
            self._requests -= 1
            self._large.pop(id(request), None)

    def _hold(self, request: Request, size: int) -> None:
        self._large[id(request)] = size
        if len(self._large) > limits.LARGE_BODIES or sum(self._large.values()) > limits.HELD_BYTES:
            raise overloaded()
