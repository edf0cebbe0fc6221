"""WhatsApp's "Export chat", as Android and iOS write it in any locale."""

import re
from dataclasses import dataclass, field

from hatefilter.formats.chat.messages import (
    LOG_LEVEL,
    add_message,
    is_author,
    numbered_lines,
    sample_lines,
    share_of,
)
from hatefilter.formats.format import SAMPLE_BYTES, Format, Head, Reader
from hatefilter.records import limits
from hatefilter.records.batch import Collector
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode

_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"  # of writing direction
_MONTH = r"[^\W\d]{3,9}\.?"
_DATE = (
    rf"(?:\d{{1,4}}(?:[{_MARKS}]?[./-] ?\d{{1,4}}){{2}}"
    rf"|(?:\d\d?\.?[ -]{_MONTH}|{_MONTH} \d\d?,?)[ -](?:\d\d){{1,2}})"
)
_CLOCK = r"\d{1,2}(?:[:.]|\s?h\s?)\d\d(?:(?:[:.]|\smin\s)\d\d)?"
# A comma, and the locale's words for "at" or the half of the day, on either side of the clock.
_WORDS = r"[^\d\[\]<>:\t|;]"
_TIME = rf"{_DATE}{_WORDS}{{1,16}}{_CLOCK}{_WORDS}{{0,18}}?|{_CLOCK}{_WORDS}{{1,8}}{_DATE}"
_STAMP = re.compile(rf"[\s{_MARKS}]{{0,8}}(?:\[[{_MARKS}]?({_TIME})\]:?|({_TIME})\s[-–])(?:\s|$)")
# Older iPhones have no brackets, and a colon after the time.
_HALF_DAY = r"\s?(?i:[ap]\.?\s?m|vorm|nachm)\.?"
_OLD_STAMP = re.compile(rf"[\s{_MARKS}]{{0,8}}({_DATE},?\s{_CLOCK}(?:{_HALF_DAY})?):(?:\s|$)")
# Programs stamp their logs in that way too, but name no sender.
_OLD_SENDER = re.compile(rf"{_OLD_STAMP.pattern}(?!{LOG_LEVEL})[^:]+:(?:\s|$)")
# Twitch and IRC clients bracket a date and a clock too, but with the year first.
_LOGGED = re.compile(r"\[\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?(?: UTC)?\]\s+[<*#]")
_MOST_TITLE_LINES = 5


@dataclass
class _Message:
    line: int
    time: str | None
    lines: list[str] = field(default_factory=list)
    letters: int = 0


class _WhatsAppReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        message, stamps = _Message(1, None), _stamps_of(self.head)
        try:
            for number, line in numbered_lines(self.head, blocks, collector):
                if stamp := stamps.match(line):
                    ended, message = message, _Message(number, stamp[stamp.lastindex or 0])
                    self._add(ended, collector)
                    line = line[stamp.end() :]
                elif message.letters + len(line) > limits.RECORD_BYTES:  # the rest is a record too
                    ended, message = message, _Message(number, None)
                    self._add(ended, collector)
                message.lines.append(line)
                message.letters += len(line) + 1
        finally:
            self._add(message, collector)

    def _add(self, message: _Message, collector: Collector) -> None:
        text, author = "\n".join(message.lines).rstrip(), None
        if message.time:
            name, *said = re.split(r":(?:\s|$)", text, maxsplit=1)
            if said and "\n" not in name and is_author(name):
                author, text = name.strip(f" {_MARKS}"), said[0]
        elif not text:
            return
        time = message.time and " ".join(re.sub(f"[{_MARKS}]", "", message.time).split())
        add_message(self.head, collector, message.line, time, author, text)


def _stamps_of(head: Head) -> re.Pattern[str]:
    """The first stamp settles the spelling, so a pasted log stays within its message."""
    lines = decode(head.content[:SAMPLE_BYTES]).splitlines()
    found = (each for line in lines for each in (_STAMP, _OLD_STAMP) if each.match(line))
    return next(found, _STAMP)


def _is_whatsapp(head: Head) -> bool:
    if not (lines := sample_lines(head)) or any(map(_LOGGED.match, lines)):
        return False
    stamps = _stamps_of(head)
    if (
        stamps is _OLD_STAMP
        and share_of(lines, _OLD_SENDER.match) < share_of(lines, stamps.match) / 2
    ):
        return False
    has_stamp = any(map(stamps.match, lines[:_MOST_TITLE_LINES]))
    return has_stamp and (bool(stamps.match(lines[0])) or share_of(lines, stamps.match) > 1 / 3)


WHATSAPP = Format("whatsapp", _WhatsAppReader, _is_whatsapp)
