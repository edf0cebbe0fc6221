"""The routes, and the checks that every request passes first."""

from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from hatefilter.errors import describe
from hatefilter.serve import limits, moderations, native
from hatefilter.serve.access import Access, missing_key
from hatefilter.serve.exchange import Envelope, Json, RefusalError, json_response
from hatefilter.serve.intake import Intake
from hatefilter.serve.perspective import messages
from hatefilter.serve.perspective.batch import answer_batch
from hatefilter.serve.perspective.calls import METHODS, path_of, read_for
from hatefilter.serve.perspective.discovery import discovery_document
from hatefilter.serve.service import Service
from hatefilter.terminal import warn

Endpoint = Callable[[Request], Awaitable[Response]]


def build_app(service: Service, access: Access) -> Starlette:
    intake = Intake()

    def route(method: str, path: str, envelope: Envelope, endpoint: Endpoint) -> Route:
        return Route(path, partial(_guarded, access, envelope, endpoint), methods=[method])

    def post(
        path: str, envelope: Envelope, answer: Callable[[Service, bytes], Awaitable[Json]]
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            if not access.has_key(request.headers, request.query_params):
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

    async def no_route(request: Request, error: Exception) -> Response:
        listed = ", ".join(f"{min(each.methods or ())} {each.path}" for each in routes)
        refusal = RefusalError(f"No such route. There are: {listed}.", HTTPStatus.NOT_FOUND)
        return _refuse(native.envelope, refusal)

    app = Starlette(routes=routes, exception_handlers={404: no_route, 405: no_route})
    app.router.redirect_slashes = False  # a redirect would be built from the Host header
    return app


async def _call(method: str, service: Service, body: bytes) -> Json:
    call = METHODS[method](service, body)
    (readings,) = await read_for(service, [call])
    return call.answer(readings)


async def _guarded(
    access: Access, envelope: Envelope, endpoint: Endpoint, request: Request
) -> Response:
    try:
        access.refuse_pages(request)
        response = await endpoint(request)
    except RefusalError as refusal:
        response = _refuse(envelope, refusal)
    except ClientDisconnect:
        response = Response(status_code=HTTPStatus.BAD_REQUEST)
    except Exception as error:
        message = describe(error)[1] or ""  # never a traceback, which could quote a comment
        warn(message)
        response = _refuse(envelope, RefusalError(message, HTTPStatus.INTERNAL_SERVER_ERROR))
    response.headers["Cache-Control"] = "no-store"
    return response


def _refuse(envelope: Envelope, refusal: RefusalError) -> Response:
    status, answer = envelope(refusal)
    response = json_response(answer, status)
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(limits.RETRY_SECONDS)
    return response
