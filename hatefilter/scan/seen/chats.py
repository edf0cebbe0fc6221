"""What a chat's message does not say of itself: its place in the talk, its chat and its day.

Stored files depend on the bytes that are hashed here.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import accumulate, groupby, pairwise
from pathlib import PurePath
from typing import NamedTuple

from hatefilter.formats.envelope import discord_channel, is_slack, slack_channel
from hatefilter.formats.json.raw import parse, to_json
from hatefilter.records.batch import Batch, Part
from hatefilter.records.platforms import about, as_name
from hatefilter.scan.seen.store import NOTE_BYTES, Store, variant

_is_clock = re.compile(r"\d\d?:\d\d\S*(?: [^\s/.]{1,6})?").fullmatch
_has_year = re.compile(r"20\d\d").search
_DATE = re.compile(r"(20\d\d)\D?(\d\d)\D?(\d\d)")


class _Message(NamedTuple):
    row: int
    chat: str | None
    speaker: str | None  # none for an event, such as a join
    day: str | None  # where its own time does not say


class _Trail:
    """One author may post the same in two chats, but a second will not answer the same in both."""

    def __init__(self) -> None:
        self._speaker: str | None = None
        self._since_speech = b""
        self._since_other: bytes | None = None

    def step(self, key: bytes, speaker: str | None) -> bytes | None:
        """A hash of all from another speaker's last message to this one, once there is such."""
        if speaker and self._speaker and speaker != self._speaker:
            self._since_other = self._since_speech
        self._speaker = speaker or self._speaker
        self._since_speech = key if speaker else variant(key, self._since_speech)
        self._since_other = self._since_other and variant(key, self._since_other)
        return self._since_other


class Chats:
    """For one file, member or sheet, whose batches come in order."""

    def __init__(self, name: str, store: Store) -> None:
        self._store = store
        self._channel, self._folder = discord_channel(name), slack_channel(name)
        self._day = _day_in(name)
        self._chat: str | None = None
        self._trail, self._opening = _Trail(), b""

    def tell_apart(
        self, keys: list[bytes], batch: Batch, part: Part, without_id: list[int]
    ) -> None:
        messages = list(self._messages(batch, without_id))
        for _, run in groupby(messages, lambda each: each.chat):
            self._by_neighbours(keys, list(run))
        self._by_label(keys, b"chat", self._chats(batch, part))
        self._by_label(keys, b"day", {each.row: each.day for each in messages if each.day})

    def _messages(self, batch: Batch, without_id: list[int]) -> Iterator[_Message]:
        """Those whose chat has at most a name, which another may have too."""
        for row in without_id if batch.chats else ():
            chat = batch.chats.get(batch.numbers[row])
            if not chat or chat.is_id:
                continue
            fields = parse(batch.data[row])
            if chat.is_log:
                time, speaker, text = map(as_name, fields.values())
                if not (time or speaker) and _has_year(text):  # as "--- Day changed"
                    self._day = text
                day = None if time and not _is_clock(time) else self._day
                yield _Message(row, chat.label, speaker, day)
            elif author := about(fields).author:
                yield _Message(row, chat.label, author, None)

    def _by_neighbours(self, keys: list[bytes], messages: list[_Message]) -> None:
        """A message is an earlier one if the talk before it, or else that after it, is the same."""
        first = messages[0]
        if first.chat != self._chat or not self._opening:
            self._chat, self._trail = first.chat, _Trail()
            self._opening = to_json([first.chat, first.day])
        said, backwards = [(keys[each.row], each.speaker) for each in messages], _Trail()
        before = [found for each in said if (found := self._trail.step(*each))]
        if count := len(said) - len(before):
            before[:0] = self._open([key for key, _ in said[: count + 1]])[:count]
        after = [backwards.step(*each) for each in reversed(said)][::-1]
        after = [each and variant(each, b"after") for each in after]
        known, new = self._store.notes_of(filter(None, before + after)), dict[bytes, bytes]()
        for message, sides in zip(messages, zip(before, after, strict=True), strict=True):
            place = known.get(sides[0]) or known.get(sides[1] or b"") or sides[0][-NOTE_BYTES:]
            for side in sides:
                if side and side not in known:
                    known[side] = new[side] = place
            keys[message.row] = variant(keys[message.row], place)
        self._store.add(new)

    def _open(self, keys: list[bytes]) -> list[bytes]:
        """The first speaker's messages are an earlier chat's, unless that went on otherwise."""
        while True:
            _, *chain = accumulate(
                keys, lambda last, key: variant(key, last), initial=self._opening
            )
            links = {variant(one, b"next"): two[-NOTE_BYTES:] for one, two in pairwise(chain)}
            taken = self._store.notes_of(links)
            if not (forks := [note for key, note in links.items() if taken.get(key, note) != note]):
                self._store.add({key: note for key, note in links.items() if key not in taken})
                self._opening = chain[-1]
                return chain
            self._opening = forks[0]

    def _by_label(self, keys: list[bytes], kind: bytes, labels: dict[int, str]) -> None:
        """The first chat or day to have a message keeps its key, and the store notes which it was.

        So the message is still known in a copy that names none, whichever comes first.
        """
        codes = {
            label: blake2b(to_json(label), digest_size=NOTE_BYTES, salt=self._store.salt).digest()
            for label in set(labels.values())
        }
        if not codes:
            return
        owner_keys = {row: variant(keys[row], kind) for row in labels}
        owners, new_owners = self._store.notes_of(owner_keys.values()), dict[bytes, bytes]()
        for row, owner_key in owner_keys.items():
            code = codes[labels[row]]
            if code != (owners.get(owner_key) or new_owners.setdefault(owner_key, code)):
                keys[row] = variant(keys[row], code)
        self._store.add(new_owners)

    def _chats(self, batch: Batch, part: Part) -> dict[int, str]:
        """By row, where the record's envelope or its file's name tells."""
        folder = None if part.table else self._folder
        if folder and not any(b'"ts"' in data for data in batch.data):  # spares parsing them again
            folder = None
        if not (batch.chats or self._channel or folder):
            return {}
        labels = {}
        for row, (number, data) in enumerate(zip(batch.numbers, batch.data, strict=True)):
            if chat := batch.chats.get(number):
                label = chat.label
            else:
                label = folder if folder and is_slack(tuple(parse(data))) else self._channel
            if label:
                labels[row] = label
        return labels


def _day_in(name: str) -> str | None:
    """By the file's name, or else its folders'."""
    parts = PurePath(name).parts
    for tail in ("".join(parts[-1:]), "/".join(parts[-3:])):
        if _has_year(tail):
            return "".join(dates[-1]) if (dates := _DATE.findall(tail)) else tail
    return None
