"""OpenAI's moderation route."""

import secrets
from collections.abc import Sequence
from http import HTTPStatus

import msgspec

from hatefilter.scoring.outputs import HATE
from hatefilter.serve.exchange import Json, RefusalError, limit_comments, parse_json, shaped
from hatefilter.serve.readings import BLOCKED, Reading
from hatefilter.serve.service import Service

# A category needs all of its outputs, and has the lowest of their scores. With none: unscored.
CATEGORIES: dict[str, tuple[str, ...]] = {
    "harassment": ("insult",),
    "harassment/threatening": ("threat",),
    "hate": (HATE,),
    "hate/threatening": (HATE, "threat"),
    "illicit": (),
    "illicit/violent": (),
    "self-harm": (),
    "self-harm/instructions": (),
    "self-harm/intent": (),
    "sexual": ("sexual",),
    "sexual/minors": (),
    "violence": ("threat",),
    "violence/graphic": (),
}
# `flagged` must mean that a category is true, so this one takes the flags that have no other.
_CATCH_ALL, _WITHOUT_CATEGORY = "harassment", frozenset({BLOCKED, "toxic", "obscene"})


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
    if service.english_only and (unread := [*map(_is_unread, groups)]).count(True):
        raise RefusalError(
            f"Input {unread.index(True)} is not in English, which is all that this server reads.",
            code="unsupported_language",
        )
    return {
        "id": f"modr-{secrets.token_hex(16)}",
        "model": service.model_id,
        "results": [_result(group, service.outputs) for group in groups],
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


def _is_unread(parts: Sequence[Reading]) -> bool:
    return any(part.is_unread for part in parts) and not any(part.reasons for part in parts)


def _result(parts: Sequence[Reading], outputs: Sequence[str]) -> Json:
    flags = dict.fromkeys(CATEGORIES, False)
    scores = dict.fromkeys(CATEGORIES, 0.0)
    applied: dict[str, list[str]] = {category: [] for category in CATEGORIES}
    for category, needed in CATEGORIES.items():
        if needed and all(output in outputs for output in needed):
            flags[category] = any(part.reasons.issuperset(needed) for part in parts)
            scores[category] = max(min(part.scores[each] for each in needed) for part in parts)
            applied[category] = ["text"]
    for part in parts:
        for reason in part.reasons & _WITHOUT_CATEGORY:
            score = 1.0 if reason == BLOCKED else part.scores[reason]
            flags[_CATCH_ALL], applied[_CATCH_ALL] = True, ["text"]
            scores[_CATCH_ALL] = max(scores[_CATCH_ALL], score)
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
