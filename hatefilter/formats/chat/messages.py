"""What the readers of chat logs share."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, takewhile

from hatefilter.formats.csv.format import CSV
from hatefilter.formats.format import SAMPLE_BYTES, Head
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.lines import LongLine, WholeLines, line_end_of
from hatefilter.formats.tables.cells import is_full_sentence
from hatefilter.records import limits
from hatefilter.records.batch import Collector
from hatefilter.records.finder import find_texts
from hatefilter.records.prose import is_prose
from hatefilter.records.text import text_of
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.encoding import decode

LOG_LEVEL = r"\W*(?i:trace|debug|info|notice|warn|warning|error|fatal|critical)\b"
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


def sample_lines(head: Head) -> list[str]:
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


def share_of(lines: list[str], fits: Callable[[str], object]) -> float:
    return sum(bool(fits(line)) for line in lines) / max(len(lines), 1)


def is_author(name: str) -> bool:
    """Whatever is more than a name counts as the message's text."""
    is_short = len(name) <= _MOST_AUTHOR_LETTERS and len(name.split()) <= _MOST_AUTHOR_WORDS
    has_quote = re.search(r'["“„«]', name)
    return is_short and not has_quote and not (name.count(" ") > 1 and is_full_sentence(name))


def numbered_lines(head: Head, blocks: Blocks, collector: Collector) -> Iterator[tuple[int, str]]:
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


def add_message(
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
