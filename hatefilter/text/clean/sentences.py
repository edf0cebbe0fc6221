"""Find a sentence in what is otherwise dropped unread: a link, a handle or a tag's attribute."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

# Names, addresses and code seldom hold these, and a sentence seldom does without.
_GRAMMAR = frozenset(
    """all an and are aren't be can't don't every fuck hate her him is isn't kill must need not of
    out should that the their them these they they're those to too was we were will with you your
    you're""".split()
)
_FEWEST_WORDS = 4
# Reddit's limit. Longer names exist elsewhere, but seldom read as sentences.
LONGEST_NAME = 20
_WORD = r"[^\W_](?:[^\W_]|'(?=[^\W\d_]{1,2}(?![^\W_])))*+"
_WORDS = re.compile(_WORD)
_UNSPACED = "[a-z]{24}|[\u3040-\u9fff]{8}"
_RUN_TOGETHER = re.compile(_UNSPACED)

_SIGN_OF_ONE = re.compile(f"(?:[^a-z ]|%2[a-f])(?:{'|'.join(sorted(_GRAMMAR))})[^a-z]|{_UNSPACED}")
MAY_BE_IN_LINK = rf"(?:/|www\.)[^ ]*(?:{_SIGN_OF_ONE.pattern})"  # for polars
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")
_QUOTED_FROM_PAGE = re.compile(":~:text=.*")
_FIELDS = re.compile(r"[-_/.=&?#:]")
_CHAIN = re.compile(rf"(?<![^\W_]){_WORD}([/.=&?#:]){_WORD}(?:\1{_WORD}){{4,}}")
_HOST_PATH_AND_REST = re.compile(r"([^/?#]*)([^?#]*)(.*)", re.DOTALL)
_DATE_OR_ID = re.compile(r"\d")
_MOST_SEARCHED = 1000  # which keeps the time linear
_LONGER_THAN_TITLES, _MOST_GRAMMAR_IN_A_TITLE = 12, 3


def is_sentence(words: Sequence[str]) -> bool:
    return len(words) >= _FEWEST_WORDS and not _GRAMMAR.isdisjoint(words)


def sentence_in(text: str) -> str:
    """Its words with spaces between them, or nothing. The tokenizer parts run-together ones."""
    words = _WORDS.findall(text.lower())
    return " ".join(words) if is_sentence(words) or any(map(_RUN_TOGETHER.search, words)) else ""


def sentence_in_link(link: str) -> str:
    """A page's title in a path is its publisher's, so hyphens and underscores prove little.

    They count only where no date or id marks a real page, and the words either run on for longer
    than titles do or stand in no section of the site.
    """
    link = _QUOTED_FROM_PAGE.sub("", unquote(link).lower().replace(" ", "+"))
    if not _SIGN_OF_ONE.search(f"/{link} "):
        return ""
    link = _SCHEME.sub("", link)
    host, path, rest = _HOST_PATH_AND_REST.findall(link)[0]
    if _DATE_OR_ID.search(path):
        path = ""
    found = [
        sentence_in(host.rpartition(".")[0]),
        "" if "/" in path.strip("/") else sentence_in(path),
        *filter(_runs_on, map(sentence_in, (path, rest))),
    ]
    found += map(sentence_in, [*_FIELDS.split(link), *(run[0] for run in _CHAIN.finditer(link))])
    # Two rules may find the same words.
    longest = sorted(dict.fromkeys(filter(None, found)), key=len, reverse=True)
    first = longest[0][:_MOST_SEARCHED] if longest else ""
    return " ".join([*longest[:1], *(each for each in longest[1:] if each not in first)])


def _runs_on(sentence: str) -> bool:
    words = sentence.split()
    grammar = _GRAMMAR.intersection(words)
    return len(words) >= _LONGER_THAN_TITLES and len(grammar) > _MOST_GRAMMAR_IN_A_TITLE
