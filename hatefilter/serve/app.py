"""The routes, and the checks that every request passes first."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from hatefilter.errors import describe
from hatefilter.serve import limits, moderations, native
from hatefilter.serve.access import Access, missing_key, query_of
from hatefilter.serve.exchange import Envelope, Json, RefusalError, json_response
from hatefilter.serve.intake import Intake
from hatefilter.serve.perspective import messages
from hatefilter.serve.perspective.batch import answer_batch
from hatefilter.serve.perspective.calls import METHODS, path_of, read_for
from hatefilter.serve.perspective.discovery import discovery_document
from hatefilter.serve.service import Service
from hatefilter.terminal import warn

Endpoint = Callable[[Request], Awaitable[Response]]


def build_app(service: Service, access: Access) -> Router:
    intake = Intake()

    def route(method: str, path: str, envelope: Envelope, endpoint: Endpoint) -> Route:
        return Route(path, _Guarded(access, envelope, endpoint), methods=[method])

    def post(
        path: str, envelope: Envelope, answer: Callable[[Service, bytes], Awaitable[Json]]
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            if not access.has_key(request.headers, query_of(request)):
                raise missing_key()
            async with intake.body_of(request) as body:
                return json_response(await answer(service, body))

        return route("POST", path, envelope, endpoint)

    async def batch(request: Request) -> Response:
        async with intake.body_of(request) as body:
            return await answer_batch(service, access, request, body)

    async def discovery(request: Request) -> Response:
        return json_response(discovery_document(access.root_url(request)))

    async def health(request: Request) -> Response:
        return json_response(native.health(service))

    routes = [
        *(post(path_of(name), messages.envelope, partial(_call, name)) for name in METHODS),
        route("POST", "/batch", messages.envelope, batch),
        route("GET", "/$discovery/rest", messages.envelope, discovery),
        post("/v1/moderations", moderations.envelope, moderations.moderate),
        post("/v1/judge", native.envelope, native.judge),
        route("GET", "/health", native.envelope, health),
    ]

    listed = ", ".join(f"{min(each.methods or ())} {each.path}" for each in routes)

    async def unknown(request: Request) -> Response:
        raise RefusalError(f"No such route. There are: {listed}.", HTTPStatus.NOT_FOUND)

    no_route = Route("/{any:path}", _Guarded(access, native.envelope, unknown))
    # A bare router, since the routes catch their own errors. Its redirects would trust `Host`.
    return Router([*routes, no_route], redirect_slashes=False)


async def _call(method: str, service: Service, body: bytes) -> Json:
    call = METHODS[method](service, body)
    (readings,) = await read_for(service, [call])
    return call.answer(readings)


@dataclass(frozen=True)
class _Guarded:
    access: Access
    envelope: Envelope
    endpoint: Endpoint

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._response_to(Request(scope, receive))
        response.raw_headers.append((b"cache-control", b"no-store"))
        await response(scope, receive, send)

    async def _response_to(self, request: Request) -> Response:
        try:
            self.access.refuse_pages(request)
            return await self.endpoint(request)
        except RefusalError as refusal:
            return _refuse(self.envelope, refusal)
        except ClientDisconnect:
            return Response(status_code=HTTPStatus.BAD_REQUEST)
        except Exception as error:
            message = describe(error)[1] or ""  # never a traceback, which could quote a comment
            warn(message)
            return _refuse(self.envelope, RefusalError(message, HTTPStatus.INTERNAL_SERVER_ERROR))


def _refuse(envelope: Envelope, refusal: RefusalError) -> Response:
    status, answer = envelope(refusal)
    response = json_response(answer, status)
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(limits.RETRY_SECONDS)
    return response
