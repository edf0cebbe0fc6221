"""Get a source's files. Those named with a wildcard come out of their repository's archive."""

import hashlib
import re
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from http.client import HTTPException
from typing import BinaryIO, NamedTuple
from urllib.parse import quote
from urllib.request import urlopen

from hatefilter.errors import HatefilterError
from train.data.catalogue import CorpusSource

TIMEOUT_SECONDS = 60
_ON_GITHUB = re.compile(r"(.*/)raw\.githubusercontent\.com/([^/]+/[^/]+)/([^/]+)/(.+)")


class Original(NamedTuple):
    table: str
    path: str
    content: bytes


def download(source: CorpusSource) -> Iterator[Original]:
    """The checksum is verified after the last file, so take them all before using any."""
    object_ids = []
    for original in _originals(source):
        object_ids.append(object_id(original.content))
        yield original
    if source.checksum not in (None, found := checksum(object_ids)):
        raise HatefilterError(
            f"its files have the checksum {found}, not the pinned one, so they were not kept. "
            "Run this again, or if you changed its `files`, set its `checksum` to that."
        )


def object_id(content: bytes) -> str:
    """As `git hash-object` gives it."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def checksum(object_ids: Iterable[str]) -> str:
    return hashlib.sha256("".join(f"{each}\n" for each in sorted(object_ids)).encode()).hexdigest()


def _originals(source: CorpusSource) -> Iterator[Original]:
    by_archive: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for table, names in source.files.items():
        for name in expand(names):
            if "*" not in name:
                content = _get(source.home + quote(name), source.sha256.get(table))
                yield Original(table, name, content)
            elif parts := _ON_GITHUB.fullmatch(source.home + name):
                archive = f"{parts[1]}codeload.github.com/{parts[2]}/tar.gz/{parts[3]}"
                by_archive[archive].append((table, parts[4]))
            else:
                raise HatefilterError(f"{name}: a wildcard works only for files on GitHub.")
    for archive, wanted in by_archive.items():
        yield from _from_archive(archive, wanted)


def expand(names: str | list[str]) -> list[str]:
    """Spell out `{a,b}`, as a shell does."""
    if isinstance(names, list):
        return [each for name in names for each in expand(name)]
    if choice := re.fullmatch(r"(.*?)\{([^{}]*)\}(.*)", names):
        return expand([choice[1] + option + choice[3] for option in choice[2].split(",")])
    return [names]


def _get(url: str, sha256: str | None) -> bytes:
    with _opened(url) as response:
        content = response.read()
    if sha256 is not None and hashlib.sha256(content).hexdigest() != sha256:
        raise HatefilterError(f"{url} has another SHA-256 than the pinned one, so it was not kept.")
    return content


def _from_archive(url: str, wanted: list[tuple[str, str]]) -> Iterator[Original]:
    """As a stream, since a repository may be far larger than the files wanted from it."""
    unmatched = {pattern for _, pattern in wanted}
    with _opened(url) as response, tarfile.open(fileobj=response, mode="r|gz") as archive:
        for member in archive:
            path = member.name.partition("/")[2]
            for table, pattern in wanted:
                is_match = path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)
                if is_match and member.isfile() and (file := archive.extractfile(member)):
                    unmatched.discard(pattern)
                    yield Original(table, path, file.read())
                    break
    if unmatched:
        raise HatefilterError(f"{url} holds no {min(unmatched)}. Correct the source's `files`.")


@contextmanager
def _opened(url: str) -> Iterator[BinaryIO]:
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            yield response
    except (OSError, HTTPException, ValueError, tarfile.TarError, zlib.error) as error:
        raise HatefilterError(
            f"cannot get {url} ({error}). Check the network, or the source's address."
        ) from error
