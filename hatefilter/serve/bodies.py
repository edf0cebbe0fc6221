"""A request's body as it arrives, decompressed and within the limit."""

import zlib
from collections.abc import AsyncIterator
from http import HTTPStatus

from starlette.requests import Request

from hatefilter.serve import limits
from hatefilter.serve.exchange import RefusalError

_COMPRESSED = ("gzip", "x-gzip", "deflate")
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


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
