"""Who may call: the key, or without one, programs but not web pages."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import urlsplit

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

    def has_key(self, headers: Mapping[str, str], query: Mapping[str, str]) -> bool:
        if not self.key:
            return True
        scheme, _, token = headers.get("authorization", "").partition(" ")
        bearer = token.strip() if scheme.lower() == "bearer" else None
        offers = filter(None, (bearer, headers.get("x-goog-api-key"), query.get("key")))
        return any(hmac.compare_digest(_digest(offer), _digest(self.key)) for offer in offers)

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
        if name in ("localhost", urlsplit(self.public_url or "").hostname):
            return True
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False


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


def _digest(key: str) -> bytes:
    """Digests are all of one length, so that a comparison's time tells nothing of the key's."""
    return hashlib.sha256(key.encode(errors="replace")).digest()
