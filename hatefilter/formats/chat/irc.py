"""IRC and Twitch logs, a message a line: ZNC, irssi, WeeChat, HexChat, The Lounge, Chatterino."""

import re

from hatefilter.formats.chat.messages import (
    LOG_LEVEL,
    add_message,
    numbered_lines,
    sample_lines,
    share_of,
)
from hatefilter.formats.format import Format, Head, Reader
from hatefilter.records.batch import Collector
from hatefilter.streams.blocks import Blocks

_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}[ T]|[^\W\d]{3,4}\.? {1,2}\d\d? "
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[APap][Mm])?(?:Z| UTC| ?[+-]\d\d:?\d\d)?"
_STAMP = re.compile(rf"\s{{0,8}}[\[(]?((?:{_DATE})?{_CLOCK})[\])]?(?:\s|$)")
_NICK = r"[ ~&@%+]?([^\s<>:,;\"]{1,32})"
_BRACKETED = re.compile(rf"\s*<{_NICK}>(?:\s|$)")
# After a time stamp, also "#channel nick: words" and WeeChat's "nick<tab>words".
_SPEAKER = re.compile(rf"\s*(?:#\S+ )?(?:<{_NICK}>(?:\s|$)|{_NICK}(?::(?: |$)|\t))")
_EVENT = re.compile(r"\s*(?:\*+|-!-|-->|<--|=!=|--+)\s|# St\w+ logging")
_LOG_LEVEL = re.compile(LOG_LEVEL)


class _IrcReader(Reader):
    def read(self, blocks: Blocks, collector: Collector) -> None:
        for number, line in numbered_lines(self.head, blocks, collector):
            if line.strip():
                add_message(self.head, collector, number, *_parts_of(line))


def _parts_of(line: str) -> tuple[str | None, str | None, str]:
    """Time, author and text. Of an action, a join or a topic, all but the time is text."""
    time = None
    if stamp := _STAMP.match(line):
        time, line = stamp[1], line[stamp.end() :]
    if not _EVENT.match(line) and (speaker := (_SPEAKER if time else _BRACKETED).match(line)):
        return time, speaker[speaker.lastindex or 0], line[speaker.end() :]
    return time, None, line


def _is_said(line: str) -> bool:
    """As against a program's log, a row of several cells, or markup."""
    time, author, text = _parts_of(line)
    is_other = "\t" in text if time else "</" in text or text.startswith("<") or not text
    return bool(author and not is_other and not _LOG_LEVEL.match(author))


def _is_irc(head: Head) -> bool:
    lines = sample_lines(head)
    talk = [line for line in lines if not _EVENT.match(_parts_of(line)[2])]
    return share_of(talk, _is_said) > 1 / 2


IRC = Format("irc", _IrcReader, _is_irc)
