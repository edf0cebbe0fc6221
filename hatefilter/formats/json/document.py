"""Read JSON documents of any size: whole where they fit the record limit, else part by part."""

from typing import Any, NamedTuple

from hatefilter.formats.envelope import ENVELOPE_KEYS, chat_of
from hatefilter.formats.json.cursor import Cursor, CutOffError
from hatefilter.formats.json.raw import MalformedError, parse_fully, parse_or_none, with_key
from hatefilter.formats.json.rows import listed_rows
from hatefilter.formats.json.unpacker import Unpacker
from hatefilter.records import limits, names
from hatefilter.records.batch import Chat
from hatefilter.records.finder import find_texts
from hatefilter.records.prose import is_prose
from hatefilter.records.replies import Place
from hatefilter.records.shapes import OUTERMOST
from hatefilter.streams.encoding import decode

# No export keeps its comments deeper, and each level may read the size limit once more.
_DEEPEST_STREAMED = 10


class _Trail(NamedTuple):
    """The way from the top of the document to a value."""

    path: tuple[str, ...] = ()
    depth: int = 0
    chat: Chat | None = None  # that of the innermost object on the way that names one


class DocumentReader:
    def __init__(self, cursor: Cursor, unpacker: Unpacker) -> None:
        self._cursor = cursor
        self._unpacker = unpacker
        self._collector, self._splitter = unpacker.collector, unpacker.splitter
        self._wanted = unpacker.records_path
        self._arrays_found = 0
        self._dropped_texts = 0

    def read(self) -> None:
        """Read every top-level value."""
        cursor, is_first = self._cursor, True
        while byte := cursor.peek():
            if byte == b",":
                cursor.at += 1
            elif byte == b"[":
                self._stream_array(_Trail(), holds_records=not self._wanted)
            else:
                self._read_top_value(is_first)
            is_first = False

    def _read_top_value(self, is_first: bool) -> None:
        cursor, line = self._cursor, self._cursor.line
        try:
            raw = cursor.take()
        except CutOffError:  # the records before the cut are still worth having
            self._stream_value(_Trail(), reason=None)
            raise
        if raw is None:
            self._stream_value(_Trail(), limits.TOO_LARGE)
            return
        try:
            value = parse_fully(raw)
        except MalformedError as error:
            if is_first and not cursor.peek():  # one bad element must not cost a whole document
                self._within(raw, line)._stream_value(_Trail(), str(error), whole=raw)
            else:
                self._collector.reject(line, str(error), raw)
            return
        # Only an object without text depends on being alone, so a live record does not wait.
        is_alone = is_first and not self._is_comment_by_itself(value, raw) and not cursor.peek()
        self._unpacker.add_parsed(value, raw, line, Place.DOCUMENT if is_alone else Place.LINE)

    def _is_comment_by_itself(self, value: Any, raw: bytes) -> bool:
        is_listed = listed_rows(value, raw, self._unpacker.fields) is not None
        return self._splitter.has_text_field(value) and not is_listed

    def _stream_value(self, trail: _Trail, reason: str | None, whole: bytes | None = None) -> None:
        """Look for records within a value that cannot be used whole; with none, reject it."""
        cursor = self._cursor
        found_before, dropped_before = self._arrays_found, self._dropped_texts
        is_object = cursor.peek() == b"{"
        line, start = cursor.line, whole or cursor.preview()
        if is_object and trail.depth < _DEEPEST_STREAMED:
            rest = self._stream_object(trail)
            if self._arrays_found > found_before and not self._wanted:
                self._add_if_comment(rest, line, trail.chat)
            else:
                self._note_dropped("", parse_or_none(rest))
        else:
            self._skip_oversized("")
        if reason and (self._arrays_found == found_before or self._dropped_texts > dropped_before):
            self._collector.reject(line, reason, start)

    def _stream_object(self, trail: _Trail) -> bytes:
        """Return the object without its records, as far as that fits the size limit."""
        cursor, kept, room = self._cursor, [], limits.RECORD_BYTES
        envelope: dict[str, Any] = {}
        for _ in cursor.items():
            raw_key = cursor.take_key()
            if cursor.peek() in (b"}", b"]", b","):
                continue
            key = str(parse_or_none(raw_key))
            chat = chat_of({key: None} | envelope) or trail.chat
            value = self._stream_member(_Trail((*trail.path, key), trail.depth + 1, chat))
            if not value:
                continue
            if key in ENVELOPE_KEYS:
                envelope[key] = parse_or_none(value)
            if (room := room - len(raw_key) - len(value)) > 0:
                kept.append(raw_key + b":" + value)
            else:
                self._note_dropped(key, parse_or_none(value))
        return b"{" + b",".join(kept) + b"}"

    def _stream_member(self, trail: _Trail) -> bytes | None:
        """Return what stays of its value."""
        cursor, byte, line = self._cursor, self._cursor.peek(), self._cursor.line
        path, depth, chat = trail
        if byte == b"{" and self._is_keyed_by_id(path) and (raw := cursor.take()):
            value = parse_or_none(raw)
            if self._splitter.is_comment(value):
                self._unpacker.add(with_key(raw, path[-1], value), line, Place.ELEMENT, chat)
                self._arrays_found += 1
                return None
            return None if self._add_inner_records(raw, value, line, trail) else raw
        if byte in b"[{" and depth < _DEEPEST_STREAMED and self._leads_to_records(path):
            if byte == b"{":
                return self._stream_object(trail)
            return self._stream_array(trail._replace(depth=depth + 1), self._is_records_path(path))
        if (raw := cursor.take()) is None:
            self._skip_oversized(path[-1])
        return raw

    def _stream_array(self, trail: _Trail, holds_records: bool) -> bytes:
        """Unless `holds_records`, the elements wait until one of them proves to be a comment.

        Return the array of those that are still waiting at its end.
        """
        cursor, unpacker = self._cursor, self._unpacker
        waiting: list[tuple[bytes, int]] = []
        room = limits.RECORD_BYTES
        for _ in cursor.items():
            self._arrays_found += holds_records
            line, raw = cursor.line, cursor.take()
            if raw is None:
                self._stream_value(trail, limits.TOO_LARGE if holds_records else None)
                continue
            if holds_records:
                unpacker.add(raw, line, Place.ELEMENT, trail.chat)
                continue
            value = parse_or_none(raw)
            is_long_list = room <= len(raw) and isinstance(value, str) and is_prose(value)
            # Under a text name it may be a table's column, whose rows must not lose the others.
            is_long_list = is_long_list and not any(map(names.is_text, trail.path[-1:]))
            if not self._wanted and (is_long_list or self._splitter.is_comment(value)):
                holds_records = True
                self._arrays_found += 1
                for earlier, earlier_line in [*waiting, (raw, line)]:
                    unpacker.add(earlier, earlier_line, Place.ELEMENT, trail.chat)
                waiting.clear()
            elif not self._add_inner_records(raw, value, line, trail):
                room -= len(raw)
                if room > 0:
                    waiting.append((raw, line))
                else:
                    self._note_dropped("", value)
        return b"[" + b",".join(raw for raw, _ in waiting) + b"]"

    def _add_inner_records(self, raw: bytes, value: Any, line: int, trail: _Trail) -> bool:
        """Take the records out of an element that is a container, as a chat in a list of chats."""
        found_before = self._arrays_found
        if self._wanted or value is None:
            inner = self._within(raw, line)
            inner._stream_value(trail, reason=None)
            self._arrays_found += inner._arrays_found
        elif self._splitter.holds_comments(value):
            self._unpacker.add_parsed(value, raw, line, Place.ELEMENT, trail.chat)
            self._arrays_found += 1
        return self._arrays_found > found_before

    def _skip_oversized(self, key: str) -> None:
        """A string is judged by its start, since it may be an embedded file."""
        if self._cursor.peek() == b'"':
            self._note_dropped(key, decode(self._cursor.preview()))
        elif not self._wanted:
            self._dropped_texts += not OUTERMOST.rules(()).field(key).is_left_out
        self._cursor.skip()

    def _note_dropped(self, key: str, value: Any) -> None:
        """What does not fit the size limit goes unread, which must not pass in silence."""
        if not self._wanted:
            self._dropped_texts += bool(find_texts({key: value}, self._unpacker.fields))

    def _within(self, raw: bytes, line: int) -> "DocumentReader":
        return DocumentReader(Cursor([raw], line), self._unpacker)

    def _add_if_comment(self, raw: bytes, line: int, chat: Chat | None) -> None:
        """What is left of a streamed object is a record if it has text, and a reject if damaged."""
        value = parse_or_none(raw)
        if value is None or self._splitter.has_own_text(value):
            self._unpacker.add(raw, line, Place.ELEMENT, chat)

    def _leads_to_records(self, path: tuple[str, ...]) -> bool:
        if self._wanted:
            return f"{self._wanted}.".casefold().startswith(f"{'.'.join(path)}.".casefold())
        field = OUTERMOST.rules(()).field(path[-1])
        return not (field.is_left_out or field.is_part or field.name in names.SEGMENTS)

    def _is_keyed_by_id(self, path: tuple[str, ...]) -> bool:
        return names.is_id(path[-1]) and (not self._wanted or self._is_records_path(path[:-1]))

    def _is_records_path(self, path: tuple[str, ...]) -> bool:
        if self._wanted:
            return self._wanted.casefold() == ".".join(path).casefold()
        return names.simplify(path[-1]) in names.PAGES
