"""Chat logs: each message becomes a record with `time`, `author` and `text`.

WhatsApp's "Export chat" is read as Android and iOS write it in any locale. IRC and Twitch logs have
a message a line: ZNC, irssi, WeeChat, HexChat, The Lounge, Chatterino.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from hatefilter.formats.csv.format import CSV
from hatefilter.formats.envelope import chat_of_log
from hatefilter.formats.format import SAMPLE_BYTES, Format, Head, Reader
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.lines import LongLine, WholeLines, line_end_of
from hatefilter.records import limits
from hatefilter.records.batch import Chat, Collector
from hatefilter.records.finder import find_texts
from hatefilter.records.prose import is_full_sentence, is_prose
from hatefilter.records.text import text_of
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode

_LOG_LEVEL = r"\W*(?i:trace|debug|info|notice|warn|warning|error|fatal|critical)\b"
_MAY_BE_SAID = re.compile(r"\d(?:[:.]|\s?h\s?)\d\d|^[<*#-]")
# What WhatsApp writes in place of a file or a deleted message.
_is_stub = re.compile(
    r"""\u200e? (?: <Media\ omitted> | (?:image|video|audio|sticker|GIF|document)\ omitted
    | <attached:\ \d+-[A-Z]+-[\d-]+\.\w+> | [A-Z]{3}-\d+-WA\d+\.\w+\ \(file\ attached\)
    | (?:This\ message\ was\ deleted|You\ deleted\ this\ message)\.? )""",
    re.VERBOSE,
).fullmatch
_SAMPLE_LINES = 100
_LONGEST_SAMPLED = 1024
_MOST_AUTHOR_LETTERS, _MOST_AUTHOR_WORDS = 60, 6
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
_OLD_SENDER = re.compile(rf"{_OLD_STAMP.pattern}(?!{_LOG_LEVEL})[^:]+:(?:\s|$)")
# Twitch and IRC clients bracket a date and a clock too, but with the year first.
_LOGGED = re.compile(r"\[\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?(?: UTC)?\]\s+[<*#]")
_MOST_TITLE_LINES = 5
_IRC_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}[ T]|[^\W\d]{3,4}\.? {1,2}\d\d? "
_IRC_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[APap][Mm])?(?:Z| UTC| ?[+-]\d\d:?\d\d)?"
_IRC_STAMP = re.compile(rf"\s{{0,8}}[\[(]?((?:{_IRC_DATE})?{_IRC_CLOCK})[\])]?(?:\s|$)")
_NICK = r"[ ~&@%+]?([^\s<>:,;\"]{1,32})"
_BRACKETED = re.compile(rf"\s*<{_NICK}>(?:\s|$)")
# After a time stamp, also "#channel nick: words" and WeeChat's "nick<tab>words".
_SPEAKER = re.compile(rf"\s*(?:#\S+ )?(?:<{_NICK}>(?:\s|$)|{_NICK}(?::(?: |$)|\t))")
_EVENT = re.compile(r"\s*(?:\*+|-!-|-->|<--|=!=|--+)\s|# St\w+ logging")


def _sample_lines(head: Head) -> list[str]:
    """None of what the user, its suffix or a header has declared to be something else."""
    if head.options.no_header or head.options.delimiter or head.suffix in CSV.suffixes:
        return []
    if head.content.startswith((b'{"', b"[{")):  # spares each small JSON file the search
        return []
    lines = filter(bytes.strip, head.content[:SAMPLE_BYTES].split(line_end_of(head.content)))
    sample = [decode(line[:_LONGEST_SAMPLED]).strip() for line in islice(lines, _SAMPLE_LINES)]
    above = takewhile(lambda line: not _MAY_BE_SAID.search(line), sample)
    return [] if any(map(_is_header, above)) else sample


def _is_header(line: str) -> bool:
    cells = re.split(r"[,;|\t]", line)
    return (len(cells) > 1 or len(line.split()) <= 2) and not any(map(is_full_sentence, cells))


def _share_of(lines: list[str], fits: Callable[[str], object]) -> float:
    return sum(bool(fits(line)) for line in lines) / max(len(lines), 1)


def _is_author(name: str) -> bool:
    """Whatever is more than a name counts as the message's text."""
    is_short = len(name) <= _MOST_AUTHOR_LETTERS and len(name.split()) <= _MOST_AUTHOR_WORDS
    has_quote = re.search(r'["“„«]', name)
    return is_short and not has_quote and not (name.count(" ") > 1 and is_full_sentence(name))


def _numbered_lines(head: Head, blocks: Blocks, collector: Collector) -> Iterator[tuple[int, str]]:
    """Rejects those over the size limit."""
    lines = WholeLines(blocks, line_end_of(head.content))
    number = 0
    for block in lines:
        if isinstance(block, LongLine):
            number += 1
            collector.reject(number, limits.TOO_LARGE, block.start)
            continue
        for line in lines.split(block):
            number += 1
            yield number, decode(line).rstrip("\r").removeprefix("\ufeff")


def _add_message(
    head: Head, collector: Collector, line: int, time: str | None, author: str | None, text: str
) -> None:
    record = {"time": time, "author": author, "text": text}
    if head.options.text_fields:
        texts = find_texts(record, head.options.text_fields)
    else:
        scored = None if _is_stub(text) else text_of(text)
        texts = [("text", scored)] if scored else []
        # Anyone can type a line that passes for a stamp and a sender, and say their piece there.
        if scored or not text:
            texts += [
                (key, said) for key in ("time", "author") if is_prose(said := record[key] or "")
            ]
    collector.add(line, to_json(record), texts)


@dataclass
class _Message:
    line: int
    time: str | None
    lines: list[str] = field(default_factory=list)
    letters: int = 0


class _WhatsAppReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        collector.chat = Chat(chat_of_log(collector.source), is_log=True)
        message, stamps = _Message(1, None), _stamps_of(self.head)
        try:
            for number, line in _numbered_lines(self.head, blocks, collector):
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
            if said and "\n" not in name and _is_author(name):
                author, text = name.strip(f" {_MARKS}"), said[0]
        elif not text:
            return
        time = message.time and " ".join(re.sub(f"[{_MARKS}]", "", message.time).split())
        _add_message(self.head, collector, message.line, time, author, text)


def _stamps_of(head: Head) -> re.Pattern[str]:
    """The first stamp settles the spelling, so a pasted log stays within its message."""
    lines = decode(head.content[:SAMPLE_BYTES]).splitlines()
    found = (each for line in lines for each in (_STAMP, _OLD_STAMP) if each.match(line))
    return next(found, _STAMP)


def _is_whatsapp(head: Head) -> bool:
    if not (lines := _sample_lines(head)) or any(map(_LOGGED.match, lines)):
        return False
    stamps = _stamps_of(head)
    if (
        stamps is _OLD_STAMP
        and _share_of(lines, _OLD_SENDER.match) < _share_of(lines, stamps.match) / 2
    ):
        return False
    has_stamp = any(map(stamps.match, lines[:_MOST_TITLE_LINES]))
    return has_stamp and (bool(stamps.match(lines[0])) or _share_of(lines, stamps.match) > 1 / 3)


class _IrcReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        collector.chat = Chat(chat_of_log(collector.source), is_log=True)
        for number, line in _numbered_lines(self.head, blocks, collector):
            if line.strip():
                _add_message(self.head, collector, number, *_parts_of(line))


def _parts_of(line: str) -> tuple[str | None, str | None, str]:
    """Time, author and text. Of an action, a join or a topic, all but the time is text."""
    time = None
    if stamp := _IRC_STAMP.match(line):
        time, line = stamp[1], line[stamp.end() :]
    if not _EVENT.match(line) and (speaker := (_SPEAKER if time else _BRACKETED).match(line)):
        return time, speaker[speaker.lastindex or 0], line[speaker.end() :]
    return time, None, line


def _is_said(line: str) -> bool:
    """As against a program's log, a row of several cells, or markup."""
    time, author, text = _parts_of(line)
    is_other = "\t" in text if time else "</" in text or text.startswith("<") or not text
    return bool(author and not is_other and not re.match(_LOG_LEVEL, author))


def _is_irc(head: Head) -> bool:
    lines = _sample_lines(head)
    talk = [line for line in lines if not _EVENT.match(_parts_of(line)[2])]
    return _share_of(talk, _is_said) > 1 / 2


WHATSAPP = Format("whatsapp", _WhatsAppReader, _is_whatsapp)
IRC = Format("irc", _IrcReader, _is_irc)
