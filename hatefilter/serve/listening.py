"""Where the server listens and with which key, checked before anything is bound."""

import ipaddress
import os
import re
import socket
from pathlib import Path
from typing import TypeAlias

from hatefilter.errors import HatefilterError, UsageError

Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address

KEY_VARIABLE = "HATEFILTER_API_KEY"
HOST_AND_PORT = re.compile(r"(?P<name>[\w.-]{1,253}|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?", re.ASCII)
_PUBLIC_URL = re.compile(rf"https?://{HOST_AND_PORT.pattern}(?:/[\w.~%-]+)*/?", re.ASCII | re.I)
_KEY = re.compile("[!-~]{1,1024}")


def address_of(host: str) -> Address:
    """No name is looked up, since it could lead off this machine."""
    try:
        return ipaddress.ip_address(
            "127.0.0.1" if host.lower() == "localhost" else host.strip("[]")
        )
    except ValueError:
        raise UsageError(
            f"--host: {host!r} is no IP address. Give one such as 127.0.0.1, ::1 or 0.0.0.0."
        ) from None


def key_for(address: Address, key_file: Path | None, no_key: bool) -> str | None:
    if key_file:
        with key_file.open(encoding="utf-8-sig", errors="replace") as file:
            source, key = str(key_file), file.read(4096)
    elif KEY_VARIABLE in os.environ:
        source, key = KEY_VARIABLE, os.environ[KEY_VARIABLE]
    elif address.is_loopback or no_key:
        return None
    else:
        raise UsageError(
            f"Other machines can reach {address}, so it needs a key. Give --key-file FILE or set "
            f"{KEY_VARIABLE}; or pass --no-key to let anyone call."
        )
    if no_key:
        raise UsageError(f"--no-key, but {source} gives a key. Leave out one of the two.")
    if not _KEY.fullmatch(key.strip()):
        raise UsageError(
            f"{source}: must hold the key alone: up to 1,024 ASCII letters, digits and marks, "
            "without spaces."
        )
    return key.strip()


def checked_public_url(url: str | None) -> str | None:
    if url is not None and not _PUBLIC_URL.fullmatch(url):
        raise UsageError(
            "--public-url takes the address that clients call, such as "
            "https://example.org/moderation, without a query or a password."
        )
    return url and url.rstrip("/") + "/"


def listen(address: Address, port: int) -> socket.socket:
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        raise HatefilterError(
            f"Cannot listen on {address}, port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another --host or --port."
        ) from error
    # Connections inherit it. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
