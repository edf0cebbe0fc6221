"""Perspective's requests and errors, as Google's JSON mapping spells them."""

import re
from http import HTTPStatus
from typing import Annotated, Any

import msgspec
import pyjson5

from hatefilter.serve.exchange import Json, RefusalError, Shape, parse_json, shaped

_SNAKE = re.compile(r"(?<=[a-z])_([a-z])")
_DEEPEST = 3  # the request, its attributes, and an attribute's settings
_ERROR_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
_STATUS_NAMES = {
    HTTPStatus.FORBIDDEN: "PERMISSION_DENIED",
    HTTPStatus.NOT_FOUND: "NOT_FOUND",
    HTTPStatus.INTERNAL_SERVER_ERROR: "INTERNAL",
    HTTPStatus.SERVICE_UNAVAILABLE: "UNAVAILABLE",
}


class Comment(msgspec.Struct, frozen=True):
    text: str = ""
    type: str | int = "PLAIN_TEXT"


class AttributeSettings(msgspec.Struct, frozen=True, rename="camel"):
    score_type: str | int = "PROBABILITY"
    score_threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0


class AnalyzeRequest(msgspec.Struct, rename="camel"):
    comment: Comment = Comment()
    requested_attributes: dict[str, AttributeSettings | None] = {}
    languages: list[str] | str = []
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False
    client_token: str = ""


class SuggestRequest(msgspec.Struct, rename="camel"):
    comment: Comment = Comment()
    attribute_scores: dict[str, Any] = {}
    client_token: str = ""


def parse(body: bytes, shape: type[Shape]) -> Shape:
    try:
        value = parse_json(body)
    except RefusalError as refusal:
        try:  # Google's own curl sample leaves its keys unquoted
            value = pyjson5.decode(body.decode())
        except (pyjson5.Json5Exception, ValueError):
            raise refusal from None
    return shaped(_canonical(value, _DEEPEST), shape)


def _canonical(value: Any, levels: int) -> Any:
    """In camel case and without nulls. An attribute's name, in capitals, stays even with null."""
    if not (levels and isinstance(value, dict)):
        return value
    return {
        _camel(key) if "_" in key else key: _canonical(each, levels - 1)
        for key, each in value.items()
        if each is not None or key.isupper()
    }


def _camel(key: str) -> str:
    return _SNAKE.sub(lambda found: found[1].upper(), key)


def invalid(message: str, error_type: str = "INVALID_REQUEST", **more: Any) -> RefusalError:
    return RefusalError(message, errorType=error_type, **more)


def envelope(refusal: RefusalError) -> tuple[HTTPStatus, Json]:
    # On a 401, Google's client would try to refresh credentials that it does not have.
    is_key = refusal.status == HTTPStatus.UNAUTHORIZED
    status = HTTPStatus.FORBIDDEN if is_key else refusal.status
    error: Json = {
        "code": status,
        "message": refusal.message,
        "status": _STATUS_NAMES.get(status, "INVALID_ARGUMENT"),
    }
    if refusal.details:
        error["details"] = [{"@type": _ERROR_TYPE, **refusal.details}]
    return status, {"error": error}
