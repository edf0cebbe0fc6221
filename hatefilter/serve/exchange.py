"""What all the protocols share: JSON in, JSON out, and refusals."""

import json
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, TypeAlias, TypeVar

import msgspec
from starlette.responses import Response

from hatefilter.serve import limits

Json: TypeAlias = dict[str, Any]
Shape = TypeVar("Shape")
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class RefusalError(Exception):
    """A request that gets no scores. Each protocol puts it in its own envelope."""

    def __init__(
        self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST, **details: Any
    ) -> None:
        super().__init__(message)
        self.message, self.status, self.details = message, status, details


Envelope: TypeAlias = Callable[[RefusalError], tuple[HTTPStatus, Json]]


def overloaded() -> RefusalError:
    return RefusalError("The server is busy. Try again shortly.", HTTPStatus.SERVICE_UNAVAILABLE)


def parse_json(body: bytes) -> Any:
    """Not by msgspec, which refuses the half emoji that a client leaves when it cuts a text."""
    try:
        return json.loads(body, strict=False)
    except (ValueError, RecursionError) as error:
        place = f" at character {error.pos}" if isinstance(error, json.JSONDecodeError) else ""
        raise RefusalError(f"The body is not valid JSON in UTF-8{place}.") from None


def shaped(value: Any, shape: type[Shape]) -> Shape:
    """Not strictly, since clients send such values as "true" and "0.5"."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RefusalError(f"Invalid request: {error}.") from None


def limit_comments(count: int) -> None:
    if count > limits.COMMENTS:
        raise RefusalError(f"A request takes at most {limits.COMMENTS:,} comments. Split it up.")


def to_json(value: Json) -> bytes:
    return _ENCODER.encode(value).encode()


def json_response(value: Json, status: int = HTTPStatus.OK) -> Response:
    return Response(to_json(value), status, media_type="application/json")
