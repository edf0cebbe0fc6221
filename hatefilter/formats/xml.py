"""XML as a stream, with entities and external references off; WordPress's and Disqus's exports."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from hatefilter.errors import InputError
from hatefilter.formats.format import SAMPLE_BYTES, Format, Head, Reader
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.json.unpacker import Unpacker
from hatefilter.records import limits, names
from hatefilter.records.batch import Collector
from hatefilter.records.replies import Place
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode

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
_PROLOG = rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!(?!--)(?:[^>\[]|\[.*?\])*+>)*+"
_ROOT = re.compile(_PROLOG + rb"<(?:\w+:)?(\w+)", re.DOTALL)
_WORDPRESS_MARK = re.compile(rb"wordpress\.org/export/|<wp:")
_OF_THE_POST = {"title": "post_title", "link": "post_link"}
_LONGEST_OF_THE_POST = 2000  # each of its comments carries a copy
_RECORDS = ("comment", "post")
# XML forbids these characters and references to them, but exports hold whatever was typed. They
# pass the parser in hex, after a noncharacter: Unicode sets those aside for such use.
_FORBIDDEN = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\ufdd0\ufffe\uffff]|&(?=#(x[0-9a-fA-F]{1,8}|[0-9]{1,10});)"
)
_ALLOWED = ((9, 10, 13), range(0x20, 0xD800), range(0xE000, 0xFFFE), range(0x10000, 0x110000))
_STAND_IN = re.compile("\ufdd0([0-9a-f]{4})")
_UNFINISHED = re.compile(rb"(?:[\xc0-\xff][\x80-\xbf]{0,2}|&#?\w{0,10})\Z")
_LONGEST_UNFINISHED = 12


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


class _WordPressReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        post: dict[str, Any] = {}

        def is_wanted(path: list[str]) -> bool:
            return path[-1] == "comment" or (path[-2:-1] == ["item"] and path[-1] in _OF_THE_POST)

        unpacker = Unpacker(self.head.options, collector)
        for found in _elements_of(self.head, b"rss", blocks, is_wanted):
            if name := _OF_THE_POST.get(found.element.tag):
                post[name] = _restored("".join(found.element.itertext()))[:_LONGEST_OF_THE_POST]
            elif local_name(found.element.tag) == "comment":
                _add(found, post, unpacker)


class _DisqusReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        unpacker = Unpacker(self.head.options, collector)
        for found in _elements_of(self.head, b"disqus", blocks, lambda path: path[-1] == "post"):
            _add(found, {}, unpacker)


def _elements_of(
    head: Head, root: bytes, blocks: Blocks, is_wanted: Callable[[list[str]], bool]
) -> Iterator[Found]:
    if _root_of(head) != root:
        raise InputError(f"it is no XML with the root <{root.decode()}>. Leave out --from.")
    return elements(_well_formed(blocks), is_wanted, "utf-8")


def _add(found: Found, beside: dict[str, Any], unpacker: Unpacker) -> None:
    if found.is_whole:
        unpacker.add(to_json(_fields_of(found.element) | beside), found.line, Place.ELEMENT)
    else:
        start = tostring(found.element, "unicode")[: limits.KEPT_OF_OVERSIZED]
        unpacker.collector.reject(found.line, limits.TOO_LARGE, start)


def _fields_of(element: Element) -> dict[str, Any]:
    """Attributes open with `@`, and the children that share a name make an array."""
    found = {
        f"@{name}": [_restored(value)]
        for name, value in element.items()
        if not name.startswith("xmlns")
    }
    for child in element:
        found.setdefault(child.tag, []).append(_value_of(child))
    if loose := "".join([element.text or "", *(child.tail or "" for child in element)]).strip():
        found["#text"] = [_restored(loose)]
    return {name: values if values[1:] else values[0] for name, values in found.items()}


def _value_of(element: Element) -> Any:
    if not len(element) and not element.attrib:
        return _restored(element.text or "")
    if names.rank(local_name(element.tag)) is None or local_name(element.tag) in _RECORDS:
        return _fields_of(element)
    # A comment's own HTML, where it was not wrapped in CDATA.
    inner = (tostring(child, "unicode") for child in element)
    return _restored("".join([element.text or "", *inner]))


def _restored(text: str) -> str:
    if text.isascii():
        return text
    return _STAND_IN.sub(lambda found: chr(int(found[1], 16)), text)


def _stand_in(found: re.Match[str]) -> str:
    if reference := found[1]:
        code = int(reference[1:], 16) if reference[0] == "x" else int(reference)
        if any(code in allowed for allowed in _ALLOWED):
            return "&"
    return f"\ufdd0{ord(found[0]):04x}"


def _well_formed(blocks: Blocks) -> Blocks:
    """Mends what real exports get wrong: space before the declaration, stray bytes, controls."""
    held, has_begun = b"", False
    for block in blocks:
        block = held + block if has_begun else block.lstrip()
        has_begun = has_begun or bool(block)
        held = found[0] if (found := _UNFINISHED.search(block[-_LONGEST_UNFINISHED:])) else b""
        text = decode(block.removesuffix(held))
        yield _FORBIDDEN.sub(_stand_in, text).encode()
    yield held


def _root_of(head: Head) -> bytes | None:
    found = _ROOT.match(head.content[:SAMPLE_BYTES])
    return found[1] if found else None


def _is_wordpress(head: Head) -> bool:
    return _root_of(head) == b"rss" and bool(_WORDPRESS_MARK.search(head.content))


WORDPRESS = Format("wordpress", _WordPressReader, _is_wordpress, suffixes=(".xml", ".wxr"))
DISQUS = Format("disqus", _DisqusReader, lambda head: _root_of(head) == b"disqus")
