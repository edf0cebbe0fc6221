"""hatefilter's own routes."""

from http import HTTPStatus

import msgspec

from hatefilter import __version__
from hatefilter.serve.exchange import Json, RefusalError, limit_comments, parse_json, shaped
from hatefilter.serve.service import Service


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    """An option sent here would have no effect, so it is refused."""

    texts: list[str | None]


async def judge(service: Service, body: bytes) -> Json:
    texts = shaped(parse_json(body), _Request).texts
    limit_comments(len(texts))
    results = await service.judge([text or "" for text in texts])
    return {"model": service.model_id, "results": results}


def health(service: Service) -> Json:
    return {
        "status": "ok",
        "version": __version__,
        "model": service.model_id,
        "calibrated": service.is_calibrated,
    }


def envelope(refusal: RefusalError) -> tuple[HTTPStatus, Json]:
    return refusal.status, {"error": {"code": refusal.status, "message": refusal.message}}
