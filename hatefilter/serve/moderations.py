"""OpenAI's moderation route."""

import secrets
from collections.abc import Mapping, Sequence
from http import HTTPStatus

import msgspec

from hatefilter.serve.categories import CATCH_ALL, NAMES, Category
from hatefilter.serve.exchange import Json, RefusalError, limit_comments, parse_json, shaped
from hatefilter.serve.service import BLOCKED, Reading, Service


class _Part(msgspec.Struct):
    type: str
    text: str | None = None


class _Request(msgspec.Struct):
    input: str | list[str | _Part]


async def moderate(service: Service, body: bytes) -> Json:
    given = shaped(parse_json(body), _Request).input
    items = [given] if isinstance(given, str) else given
    are_strings = {isinstance(item, str) for item in items}
    if len(are_strings) != 1:
        raise RefusalError("Give a string, a list of strings, or a list of text parts.")
    limit_comments(len(items))
    readings = await service.moderate([*map(_text, items)])
    groups = [[reading] for reading in readings] if True in are_strings else [readings]
    for at, group in enumerate(groups):
        _refuse_unread(at, group, service)
    return {
        "id": f"modr-{secrets.token_hex(16)}",
        "model": service.model_id,
        "results": [_result(group, service.categories) for group in groups],
    }


def _text(item: str | _Part) -> str:
    if isinstance(item, str):
        return item
    if item.type == "image_url":
        raise RefusalError(
            "This server cannot moderate images. Send the text alone.", code="unsupported_input"
        )
    if item.type != "text" or item.text is None:
        raise RefusalError('A part must be {"type": "text", "text": "..."}.')
    return item.text


def _refuse_unread(at: int, parts: Sequence[Reading], service: Service) -> None:
    """A flag stands whatever the language, but nothing unread is answered as not flagged."""
    if any(part.reasons for part in parts):
        return
    lacking = [harm for harm in service.named_harms if any(harm not in p.scores for p in parts)]
    if any(part.is_foreign for part in parts):
        problem = f"that this server does not read. It reads: {', '.join(service.languages)}"
    elif lacking:
        problem = f"in which this server cannot score {', '.join(lacking)}"
    else:
        return
    raise RefusalError(f"Input {at} is in a language {problem}.", code="unsupported_language")


def _result(parts: Sequence[Reading], categories: Mapping[str, Category]) -> Json:
    flags = dict.fromkeys(NAMES, False)
    scores = dict.fromkeys(NAMES, 0.0)
    applied: dict[str, list[str]] = {name: [] for name in NAMES}
    for name, category in categories.items():
        scored = [part for part in parts if category.is_among(part.scores)]
        flags[name] = any(category.is_among(part.reasons) for part in scored)
        # No applied type is the protocol's way to say that a category was not scored.
        if flags[name] or len(scored) == len(parts):
            scores[name] = max(category.score(part.scores) for part in scored)
            applied[name] = ["text"]
    if any(BLOCKED in part.reasons for part in parts):
        flags[CATCH_ALL], scores[CATCH_ALL], applied[CATCH_ALL] = True, 1.0, ["text"]
    return {
        "flagged": any(flags.values()),
        "categories": flags,
        "category_scores": scores,
        "category_applied_input_types": applied,
    }


def envelope(refusal: RefusalError) -> tuple[HTTPStatus, Json]:
    status = refusal.status
    is_key = status == HTTPStatus.UNAUTHORIZED
    error = {
        "message": refusal.message,
        "type": "server_error" if status >= 500 else "invalid_request_error",
        "param": "input" if status == HTTPStatus.BAD_REQUEST else None,
        "code": "invalid_api_key" if is_key else refusal.details.get("code"),
    }
    return status, {"error": error}
