"""`/batch`: each part succeeds or fails by itself."""

from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response

from hatefilter.serve.access import Access, missing_key, query_of
from hatefilter.serve.exchange import Json, RefusalError
from hatefilter.serve.perspective.calls import METHODS, Call, limit_sentences, path_of, read_for
from hatefilter.serve.perspective.messages import envelope
from hatefilter.serve.perspective.multipart import Part, multipart_response, read_parts
from hatefilter.serve.service import Service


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


def _call(service: Service, part: Part) -> Call:
    for method, call in METHODS.items():
        # A proxy takes its prefix off the batch's path, but not off those inside.
        if part.method == "POST" and part.path.endswith(path_of(method)):
            return call(service, part.body)
    routes = " or ".join(map(path_of, METHODS))
    raise RefusalError(f"A part must be a POST to {routes}.", HTTPStatus.NOT_FOUND)
