"""Hand out chosen elements of an XML stream, and hold nothing else in memory."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from hatefilter.errors import InputError
from hatefilter.records import limits
from hatefilter.streams.blocks import Blocks

_CUT_OFF = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
    )
}
_ELEMENT_BYTES = 64  # what each counts for against the size limit, beside its text
_DECLARED = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding\s*=\s*["']([\w.-]+)""")
# Files that declare these are often UTF-8 all the same, and the default reads both.
_READ_BY_DEFAULT = ("ascii", "iso8859-1", "cp1252")


class Found(NamedTuple):
    line: int
    element: Element  # its tags keep their prefixes
    is_whole: bool  # or else it is over the size limit, and this is its start


def local_name(tag: str) -> str:
    return tag.rpartition(":")[2]


def declared_encoding(head: bytes) -> str | None:
    if found := _DECLARED.match(head):
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(found[1].decode()).name
            "<".encode(name)  # refuses the codecs that are not for text
            return None if name.partition("-")[0] == "utf" or name in _READ_BY_DEFAULT else name
    return None


def elements(
    blocks: Blocks, is_wanted: Callable[[list[str]], bool], encoding: str | None = None
) -> Iterator[Found]:
    """`is_wanted` gets the local names from the root down. `encoding` overrules the document's."""
    return _Stream(is_wanted, encoding).read(blocks)


class _Stream:
    def __init__(self, is_wanted: Callable[[list[str]], bool], encoding: str | None) -> None:
        self._is_wanted = is_wanted
        self._path: list[str] = []
        self._found: list[Found] = []
        self._builder: TreeBuilder | None = None
        self._element = Element("")
        self._line = self._depth = self._room = 0
        # Without a handler for them, expat never opens an external entity or DTD.
        parser = self._parser = expat.ParserCreate(encoding)
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.SkippedEntityHandler = lambda name, is_parameter: self._text(f"&{name};")
        parser.StartDoctypeDeclHandler = _refuse_declarations

    def read(self, blocks: Blocks) -> Iterator[Found]:
        parser, fed = self._parser, 0
        try:
            for block in blocks:
                parser.Parse(block)
                yield from self._found
                self._found.clear()
                fed += len(block)
                if fed - parser.CurrentByteIndex > limits.RECORD_BYTES:
                    raise InputError(
                        f"line {parser.CurrentLineNumber}: an XML tag is {limits.TOO_LARGE}."
                    )
            parser.Parse(b"", True)
            yield from self._found
        except expat.ExpatError as error:
            yield from self._found
            problem = (
                "cut off (truncated)"
                if error.code in _CUT_OFF
                else f"malformed ({expat.ErrorString(error.code)})"
            )
            raise InputError(
                f"the XML is {problem} at line {error.lineno}. Export or download it again."
            ) from None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        path = self._path
        path.append(tag.rpartition(":")[2])
        if len(path) > limits.NESTING:
            line = self._parser.CurrentLineNumber
            raise InputError(f"line {line}: the XML is {limits.TOO_DEEP}.")
        if self._builder:
            self._room -= _ELEMENT_BYTES + sum(map(len, attributes.values()))
            if self._room >= 0:
                self._builder.start(tag, attributes)
        elif self._is_wanted(path):
            self._builder = TreeBuilder()
            self._element = self._builder.start(tag, attributes)
            self._line, self._depth = self._parser.CurrentLineNumber, len(path)
            self._room = limits.RECORD_BYTES

    def _text(self, text: str) -> None:
        if self._builder:
            self._room -= len(text)
            if self._room >= 0:
                self._builder.data(text)

    def _end(self, tag: str) -> None:
        if self._builder:
            is_last = len(self._path) == self._depth
            if self._room >= 0 or is_last:
                self._builder.end(tag)
            if is_last:
                self._found.append(Found(self._line, self._element, self._room >= 0))
                self._builder = None
        self._path.pop()


def _refuse_declarations(name: str, system: str | None, public: str | None, inline: bool) -> None:
    if inline:
        raise InputError(
            "the XML declares entities or other rules of its own, which no export does and "
            "hatefilter never expands. Remove its <!DOCTYPE ...> and scan again."
        )
