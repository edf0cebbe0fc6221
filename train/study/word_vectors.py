"""Read fastText `.vec` and GloVe `.txt` files, zipped or not, keeping only the words wanted."""

import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatefilter.errors import UsageError

_REMEDY = "It should hold a word and its numbers on each line; download it again"


def read_vectors(path: Path, words: Collection[str]) -> dict[str, NDArray[np.float32]]:
    """A word that stands twice keeps its first vector, which is the commoner use."""
    wanted = {word.encode(): word for word in words}
    found, width = {}, 0
    for number, line in enumerate(_lines(path), 1):
        word, _, rest = line.removeprefix(b"\xef\xbb\xbf").partition(b" ")
        is_header = number == 1 and word.isdigit() and rest.strip().isdigit()
        width = width or (int(rest) if is_header else len(rest.split()))
        if is_header or word not in wanted:
            continue
        fields = rest.split()
        if len(fields) > width and not _is_number(fields[0]):
            continue  # GloVe has a few entries with a space in them
        if len(fields) != width or not all(map(_is_number, fields)):
            raise UsageError(f"{path}: line {number} does not hold {width} numbers. {_REMEDY}.")
        found[wanted.pop(word)] = np.array(fields, np.float32)
    if not found:
        raise UsageError(f"{path}: none of the comments' words is in it. {_REMEDY}.")
    return found


def _is_number(field: bytes) -> bool:
    try:
        return bool(np.isfinite(float(field)))
    except ValueError:
        return False


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with ExitStack() as stack:
            if path.suffix != ".zip" and not zipfile.is_zipfile(path):
                yield from stack.enter_context(path.open("rb"))
                return
            archive = stack.enter_context(zipfile.ZipFile(path))
            names = [name for name in archive.namelist() if name.endswith((".vec", ".txt"))]
            if len(names) != 1:
                raise UsageError(
                    f"{path}: holds {len(names)} .vec or .txt files. "
                    "Unpack the one that you want, and name that."
                )
            yield from stack.enter_context(archive.open(names[0]))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UsageError(f"{path}: damaged ({error}). Download it again.") from error
