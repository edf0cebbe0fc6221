"""Take personal details out of a text, and derive what depends on the text alone."""

import hashlib
import re
from itertools import islice

LONGEST_NAME = 5  # words
_EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[a-z]{2,}(?:\.[a-z]{2,})*"
_IP_ADDRESS = r"\b\d{1,3}(?:\.\d{1,3}){3}\b"
_IN_CORPORA = {
    r"https?://\S+": "https://example.com",
    _EMAIL: "user@example.com",
    r"(?<![\w@])@\w{2,}": "@user",
    r"\bu/[\w-]+": "u/user",
    _IP_ADDRESS: "192.0.2.1",
    r"\b\d{3}[-. ]\d{3}[-. ]\d{4}\b": "555-0100",
}
# An unlabelled comment's split is drawn from the result, so a change here moves some.
_IN_COMMENTS = {
    # YouTube puts invisible marks before a mention, and 4chan's replies open with a post's number.
    r"^[\u200b\u2060\s]*@+": "@",
    r">>\d{6,9}": "",
    r"https?://([^\s/?#)\]\"]+)[^\s)\]\"]*": r"https://\1",
    r"(\w\.(?:com|org|net|edu|gov|io|ly|co|be|uk|tv|me|ms))/[^\s)\]\"]*": r"\1",
    _EMAIL: "name@example.com",
    # On Bluesky a handle is a domain.
    r"@(?!example\.com)(?:[a-z\d-]+\.)+(?:social|com|org|net|gov|io|co|uk|news)\b": "@user",
    r"@(?!example\.com)\w[\w-]*|(?<![\w/])/?u/[\w-]+": "@user",
    _IP_ADDRESS: "192.0.2.1",
    r"(?<![\w.-])(?:\+?1[-. ])?\(?\d{3}\)?[-. ]\d{3}[-. ]\d{4}\b": "555-0100",
}
_IGNORED = re.compile(r"https?://\S+|@\w+|\bu/user")
_NOT_TALK = re.compile(r"\[(?:deleted|removed)\]|\bI am a bot\b")
_MINORS = re.compile(r"\b(?:child(?:ren)?|kids?|minors?|underage|(?:pre)?teen\w*|loli\w*)\b", re.I)
_SEX = re.compile(r"\b(?:sex(?:ual\w*|y)?|porn\w*|nudes?|naked|rap(?:ed?|ing)|molest\w*)\b", re.I)
# Greek to Thai, then Japanese, Chinese and Korean.
_OTHER_SCRIPT = re.compile("[\u0370-\u0e7f\u3040-\u9fff\uac00-\ud7af]")


def clean_corpus_text(text: str) -> str:
    return _replace(text, _IN_CORPORA)


def clean_comment(text: str) -> str:
    return _replace(text.replace("\r\n", "\n").replace("\r", "\n"), _IN_COMMENTS).strip()


def name_cuts(comment: str) -> list[str]:
    """The comment, and what is left of it if the name that it opens with has more words.

    YouTube's replies once named their addressee in full, with no mark where the name ends.
    """
    if not comment.startswith(("@user", "+")):
        return [comment]
    gaps = islice(re.finditer(r"\s+", comment), LONGEST_NAME)
    return [comment, *(f"@user {comment[gap.end() :]}" for gap in gaps)]


def is_talk(text: str) -> bool:
    """Not a deleted post, a bot's notice, mostly in another script, or of minors and sex."""
    if _MINORS.search(text) and _SEX.search(text):
        return False
    return not _NOT_TALK.search(text) and 2 * len(_OTHER_SCRIPT.findall(text)) <= len(text)


def repeat_key(text: str) -> str:
    """The same for texts that differ only in case, spacing, handles and links."""
    return " ".join(_IGNORED.sub("", text).lower().split())


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def hashed_split(text: str) -> str:
    return {0: "test", 1: "dev"}.get(int(short_hash(text)[:8], 16) % 10, "train")


def _replace(text: str, stand_ins: dict[str, str]) -> str:
    for pattern, stand_in in stand_ins.items():
        text = re.sub(pattern, stand_in, text)
    return text
