"""Take requests in as far as there is room for them, decompressed and within the limits."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from starlette.requests import Request

from hatefilter.serve import limits
from hatefilter.serve.exchange import RefusalError, overloaded

_COMPRESSED = ("gzip", "x-gzip", "deflate")
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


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


def chunks_of(request: Request) -> AsyncIterator[bytes]:
    _limit_size(int(request.headers.get("content-length", 0)))
    encoding = ", ".join(request.headers.getlist("content-encoding")).lower()
    if encoding in ("", "identity"):
        return _limited(request.stream())
    if encoding in _COMPRESSED:
        return _limited(_inflated(_limited(request.stream())))
    raise RefusalError(
        "This Content-Encoding is not supported. Send gzip, deflate or a plain body.",
        HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    )


async def _limited(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        _limit_size(size)
        yield chunk


async def _inflated(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        async for chunk in chunks:
            # What this leaves over is past the limit anyway.
            yield inflater.decompress(chunk, limits.BODY_BYTES + 1)
    except zlib.error:
        raise _damaged() from None
    if not inflater.eof or inflater.unused_data:
        raise _damaged()


def _damaged() -> RefusalError:
    return RefusalError(
        "The body is not one whole gzip or deflate stream, though Content-Encoding says so."
    )


def _limit_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise RefusalError(
            f"The body is larger than the limit of {limits.BODY_BYTES >> 20} MB. Split it up.",
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
        )
