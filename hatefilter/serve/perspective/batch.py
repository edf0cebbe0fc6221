"""`/batch`: whole HTTP messages as the parts of a multipart body. Each succeeds or fails alone.

The `email` package would follow parts nested in parts, and take seconds over a large batch.
"""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import unquote

from starlette.requests import Request
from starlette.responses import Response

from hatefilter.serve import limits
from hatefilter.serve.access import Access, missing_key, query_of
from hatefilter.serve.exchange import Json, RefusalError, limit_comments, to_json
from hatefilter.serve.perspective.calls import METHODS, Call, limit_sentences, path_of, read_for
from hatefilter.serve.perspective.messages import envelope
from hatefilter.serve.service import Service

_BOUNDARY = re.compile(r'multipart/mixed\s*;.*?boundary="?([^";]{1,70})', re.IGNORECASE)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_NOT_PRINTABLE = re.compile("[^ -~]")


@dataclass(frozen=True)
class InnerRequest:
    content_id: str
    method: str
    path: str
    query: str
    headers: dict[str, str]
    body: bytes


def read_parts(content_type: str, body: bytes) -> list[InnerRequest]:
    if not (boundary := _BOUNDARY.match(content_type)):
        raise RefusalError("A batch must have the Content-Type multipart/mixed, with a boundary.")
    delimiter = b"\n--" + boundary[1].strip().encode("latin-1")
    whole, is_closed, _ = (b"\n" + body).partition(delimiter + b"--")
    parts = whole.split(delimiter, limits.COMMENTS + 1)[1:]
    if not (is_closed and parts):
        raise RefusalError("The batch has no parts, or lacks its closing boundary.")
    limit_comments(len(parts))
    return [*map(_part, parts)]


def _part(content: bytes) -> InnerRequest:
    _, outer, message = _split(content)
    request_line, headers, body = _split(message.lstrip())
    method, _, rest = request_line.partition(" ")
    path, _, query = rest.partition(" ")[0].partition("?")
    content_id = _NOT_PRINTABLE.sub("", outer.get("content-id", ""))
    return InnerRequest(content_id, method, unquote(path), query, headers, body)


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


def multipart_response(answers: Iterable[tuple[InnerRequest, HTTPStatus, Json]]) -> Response:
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


async def answer_batch(service: Service, access: Access, request: Request, body: bytes) -> Response:
    parts = read_parts(request.headers.get("content-type", ""), body)
    # Google's client puts the key on each part, and none on the batch.
    has_key = access.has_key(request.headers, query_of(request))
    if not (has_key or all(access.has_key(part.headers, part.query) for part in parts)):
        raise missing_key()
    calls: dict[int, Call] = {}
    answers: dict[int, tuple[HTTPStatus, Json]] = {}
    texts = 0
    for at, part in enumerate(parts):
        try:
            calls[at] = _call(service, part)
            texts += len(calls[at].texts)
        except RefusalError as refusal:
            answers[at] = envelope(refusal)
        limit_sentences(texts)
    readings = await read_for(service, [*calls.values()])
    for (at, call), own in zip(calls.items(), readings, strict=True):
        try:
            answers[at] = HTTPStatus.OK, call.answer(own)
        except RefusalError as refusal:
            answers[at] = envelope(refusal)
    return multipart_response((part, *answers[at]) for at, part in enumerate(parts))


def _call(service: Service, part: InnerRequest) -> Call:
    for method, call in METHODS.items():
        # A proxy takes its prefix off the batch's path, but not off those inside.
        if part.method == "POST" and part.path.endswith(path_of(method)):
            return call(service, part.body)
    routes = " or ".join(map(path_of, METHODS))
    raise RefusalError(f"A part must be a POST to {routes}.", HTTPStatus.NOT_FOUND)
