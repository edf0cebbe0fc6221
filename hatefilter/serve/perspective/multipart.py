"""The framing of Google's batches: whole HTTP messages as the parts of a multipart body.

The `email` package would follow parts nested in parts, and take seconds over a large batch.
"""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import unquote

from starlette.responses import Response

from hatefilter.serve import limits
from hatefilter.serve.exchange import Json, RefusalError, limit_comments, to_json

_BOUNDARY = re.compile(r'multipart/mixed\s*;.*?boundary="?([^";]{1,70})', re.IGNORECASE)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_NOT_PRINTABLE = re.compile("[^ -~]")


@dataclass(frozen=True)
class Part:
    content_id: str
    method: str
    path: str
    query: str
    headers: dict[str, str]
    body: bytes


def read_parts(content_type: str, body: bytes) -> list[Part]:
    if not (boundary := _BOUNDARY.match(content_type)):
        raise RefusalError("A batch must have the Content-Type multipart/mixed, with a boundary.")
    delimiter = b"\n--" + boundary[1].strip().encode("latin-1")
    whole, is_closed, _ = (b"\n" + body).partition(delimiter + b"--")
    parts = whole.split(delimiter, limits.COMMENTS + 1)[1:]
    if not (is_closed and parts):
        raise RefusalError("The batch has no parts, or lacks its closing boundary.")
    limit_comments(len(parts))
    return [*map(_part, parts)]


def _part(content: bytes) -> Part:
    _, outer, message = _split(content)
    request_line, headers, body = _split(message.lstrip())
    method, _, rest = request_line.partition(" ")
    path, _, query = rest.partition(" ")[0].partition("?")
    content_id = _NOT_PRINTABLE.sub("", outer.get("content-id", ""))
    return Part(content_id, method, unquote(path), query, headers, body)


def _split(message: bytes) -> tuple[str, dict[str, str], bytes]:
    """The first line, the headers after it, unfolded, and the body."""
    head, *body = _BLANK_LINE.split(message, maxsplit=1)
    if len(head) > limits.HEADER_BYTES:
        raise RefusalError("A part's headers are too large, or no blank line follows them.")
    first, *lines = _FOLD.sub("", head.decode("latin-1")).split("\n")
    fields = (line.partition(":") for line in lines)
    return first.strip(), {name.lower(): value.strip() for name, _, value in fields}, b"".join(body)


def _response_id(content_id: str) -> str:
    """Google's prefix goes inside the angle brackets, where there are any."""
    return re.sub("^<?", r"\g<0>response-", content_id)


def multipart_response(answers: Iterable[tuple[Part, HTTPStatus, Json]]) -> Response:
    boundary = f"batch_{secrets.token_hex(16)}"
    parts = (
        f"--{boundary}\r\nContent-Type: application/http\r\n"
        + (f"Content-ID: {_response_id(part.content_id)}\r\n" if part.content_id else "")
        + f"\r\nHTTP/1.1 {status.value} {status.phrase}\r\n"
        + f"Content-Type: application/json\r\n\r\n{to_json(answer).decode()}\r\n"
        for part, status, answer in answers
    )
    return Response(
        f"{''.join(parts)}--{boundary}--\r\n", media_type=f"multipart/mixed; boundary={boundary}"
    )
