"""Which chat a message is from, where only the object around it or its file's name says so.

It must stay the same from one export to the next. The files of `--seen` depend on it.
"""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from hatefilter.records.batch import Chat
from hatefilter.records.platforms import Keys, as_name, cached_by_keys, platforms_with
from hatefilter.streams.blocks import STDIN

_CHATS = ("conversation", "channel", "chat", "room", "group")
_PLACES = ("thread", "post", "video", "article", *_CHATS)  # the narrowest first
_IDS = [path for place in _PLACES for path in ((place, "id"), (f"{place}_id",), (f"{place}Id",))]
_NAMES = [*(path for chat in _CHATS for path in ((chat, "name"), (chat,))), ("name",), ("title",)]
ENVELOPE_KEYS = frozenset(["id", "thread_path", *(path[0] for path in _IDS + _NAMES)])
# Messenger's "inbox/ann_10155…" moves to another folder when archived, and follows a new name.
_BEFORE_THREAD_ID = re.compile(r"^.*/(?:[^/]*_(?=\d{8,}$))?")

_SUFFIXES = re.compile(r"(?:\.(?:txt|log|zip|tar|tgz|gz|bz2|xz|zst|\d)){1,4}$")
_COPY = re.compile(r"\(\d{1,2}\)(?! ?\d{3,5}-)|^copy of |[ _-]copy\b(?: \d+)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# With its year, since "Class 5" and a telephone number are names.
_DATE = re.compile(
    rf"""(?<![\d+]) [(\[]?
    (?: 20\d\d [._-]? (?:0\d|1[0-2]) [._-]? [0-3]\d | [0-3]?\d [._-] [0-3]?\d [._-] 20\d\d
    | (?: \d\d? [ _-]? {_MONTH} | {_MONTH} [ _-] \d\d?,? ) [ _-]? 20\d\d )
    (?: (?:[ t_-]|[ ]at[ ])? \d\d (?:[.:_-]?\d\d){{1,2}} z? )? (?!\d) [)\]]?""",
    re.VERBOSE,
)
_SEPARATORS = re.compile(r"[\s#._-]+")
_NAMES_NO_CHAT = re.compile(r"^whatsapp chat(?: with)?\b|^(?:chat|export|log|messages)$")
_is_day = re.compile(r"\d{4}-\d\d-\d\d").match
_DISCORD_CHANNEL = re.compile(r" \[(\d{17,20})\]")


def chat_of(envelope: dict[str, Any]) -> Chat | None:
    """An id outlasts a new name. The `id` or `name` of a mere page may be that of the request."""
    is_chat = "messages" in envelope
    if not is_chat and ENVELOPE_KEYS.isdisjoint(envelope):
        return None
    if thread := _BEFORE_THREAD_ID.sub("", as_name(envelope.get("thread_path"))):
        return Chat(thread, is_id=True)
    own_id = [("id",)] if is_chat or "title" in envelope else []
    for key, *inner in own_id + _IDS + (_NAMES if is_chat else []):
        value = envelope.get(key)
        if inner:
            value = value.get(inner[0]) if isinstance(value, dict) else None
        if text := as_name(value):
            return Chat(text, is_id=(key, *inner) not in _NAMES)
    return None


def chat_along(value: Any, path: Sequence[str | int]) -> Chat | None:
    """That of the innermost envelope on the way."""
    chat = None
    for step in path:
        if isinstance(value, dict):
            chat = chat_of(value) or chat
        try:
            value = value[step]
        except (LookupError, TypeError):  # the path leads through a repeated key
            break
    return chat


def chat_of_log(name: str) -> str | None:
    """Without dates and marks of a copy. `_chat.txt` and `2026-03-01.log` go by their folder."""
    for part in _file_and_folder(name):
        undated = _DATE.sub(" ", _COPY.sub(" ", _SUFFIXES.sub("", part)))
        if chat := _NAMES_NO_CHAT.sub("", _SEPARATORS.sub(" ", undated).strip()).strip():
            return chat
    return None


def slack_channel(name: str) -> str | None:
    """If its records are Slack's, whose export has a folder for a channel and a file for a day."""
    file, folder = _file_and_folder(name)
    return _COPY.sub("", folder).strip() if _is_day(file) else None


@cached_by_keys
def is_slack(keys: Keys) -> bool:
    return any(row.name == "Slack" for row in platforms_with(keys))


def discord_channel(name: str) -> str | None:
    """DiscordChatExporter puts its id in the file's name, and its CSV has it nowhere else."""
    found = _DISCORD_CHANNEL.search(_file_and_folder(name)[0])
    return found[1] if found else None


def _file_and_folder(name: str) -> tuple[str, str]:
    if name == STDIN or name.startswith(("/dev/fd/", "/dev/stdin", "/proc/")):
        return "", ""
    path = PurePath(unicodedata.normalize("NFC", os.path.abspath(name)).casefold())
    return path.name, path.parent.name
