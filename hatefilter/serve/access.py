"""Who may call: the key, or without one, programs but not web pages."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit

from starlette.requests import Request

from hatefilter.serve.exchange import RefusalError
from hatefilter.serve.listening import HOST_AND_PORT

_FORWARDING = re.compile("forwarded|x-forwarded-.*")


@dataclass(frozen=True)
class Access:
    key: str | None = field(default=None, repr=False)
    public_url: str | None = None  # ends in a slash
    any_host: bool = False

    def refuse_pages(self, request: Request) -> None:
        """A page can make a browser call loopback, and can point its own name there."""
        if request.method == "OPTIONS" and "access-control-request-method" in request.headers:
            raise RefusalError(
                "This server allows no cross-origin calls. Call it from your site's own server.",
                HTTPStatus.FORBIDDEN,
            )
        if self.key:
            return
        if "origin" in request.headers:
            raise RefusalError(
                "Web pages may not call a server that has no key.", HTTPStatus.FORBIDDEN
            )
        if not (self.any_host or self._is_own_name(_host(request)["name"].lower())):
            raise RefusalError(
                "The Host header names another server. Behind a proxy, start this one with "
                "--public-url.",
                HTTPStatus.FORBIDDEN,
            )

    def has_key(self, headers: Mapping[str, str], query: str) -> bool:
        return not self.key or any(
            hmac.compare_digest(_digest(offer), self._key_digest)
            for offer in _offered_keys(headers, query)
        )

    @cached_property
    def _key_digest(self) -> bytes:
        return _digest(self.key or "")

    def root_url(self, request: Request) -> str:
        """Clients send their key and comments there, so no forwarding header is believed."""
        if self.public_url:
            return self.public_url
        if any(map(_FORWARDING.fullmatch, request.headers)):
            raise RefusalError(
                "This request came through a proxy. Start the server with --public-url, so that "
                "it can tell clients its address."
            )
        return f"http://{_host(request)[0]}/"

    def _is_own_name(self, name: str) -> bool:
        name = name.strip("[]")
        if name in ("127.0.0.1", "localhost") or name == urlsplit(self.public_url or "").hostname:
            return True
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False


def query_of(request: Request) -> str:
    return str(request.scope["query_string"], "latin-1")


def missing_key() -> RefusalError:
    return RefusalError(
        "The API key is missing or wrong. Send it as ?key=, X-Goog-Api-Key or "
        "Authorization: Bearer.",
        HTTPStatus.UNAUTHORIZED,
    )


def _host(request: Request) -> re.Match[str]:
    if found := HOST_AND_PORT.fullmatch(request.headers.get("host", "")):
        return found
    raise RefusalError("The Host header is missing or not valid.")


def _offered_keys(headers: Mapping[str, str], query: str) -> Iterator[str]:
    if query:
        yield dict(parse_qsl(query)).get("key", "")
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        yield token.strip()
    yield headers.get("x-goog-api-key", "")


def _digest(key: str) -> bytes:
    """Digests are all of one length, so that a comparison's time tells nothing of the key's."""
    return hashlib.sha256(key.encode(errors="replace")).digest()
