"""Tell links, whose words are not the writer's, from text that hides in one."""

import re
from urllib.parse import unquote

_REST = r"[^\s)\]>\x22]*"
LINK = rf"https?://{_REST}|www\.[a-z0-9-]+\.{_REST}"

# Without a scheme, the ending must tell a host from a missing space, as in "fine.he/she".
_GENERIC = "com|org|net|edu|gov|mil|int|info|biz|app|dev|xyz|news|blog|wiki|social|online|site"
_LIKE_WORDS = "am|an|as|at|be|by|do|go|he|if|in|is|it|me|my|no|of|on|or|so|to|up|us|we"
_COUNTRY = "|".join(
    f"{first}[{''.join(c for c in 'abcdefghijklmnopqrstuvwxyz' if first + c not in _LIKE_WORDS)}]"
    for first in "abcdefghijklmnopqrstuvwxyz"
)
_HOST = r"(?:[a-z0-9][a-z0-9-]*\.){1,3}"
_ID_PATH = r"[^\s)\]>\x22]*[0-9]"
_SLUG_PATH = r"(?:[a-z0-9_-]+/)*(?:[a-z0-9]+[-_]){3}"
_ENDING = "|".join(
    (
        f"(?:{_GENERIC}|{_COUNTRY})(?::[0-9]+)?/",
        f"(?:{_LIKE_WORDS})/{_ID_PATH}",
        f"[a-z]{{2,12}}/{_SLUG_PATH}",
    )
)
BARE_LINK = f"{_HOST}(?:{_ENDING}){_REST}"
MAY_HOLD_BARE_LINK = r"\.[a-z]{2,12}(?::[0-9]+)?/"
# A scheme before words that are no host makes no link.
FALSE_LINK = r"https?://((?:[a-z']+[-_,+/]){2,}[a-z']+[.,!?]*(?:\s|$))"

ENCODED_LETTER = "%(?:[46][1-9a-fA-F]|[57][0-9aA])"
_ENCODED_LETTER = re.compile(ENCODED_LETTER)
_ANY_LINK = re.compile(
    rf"(?:https?://|(?<![\w.-])(?:[a-z0-9-]+\.)+[a-z]{{2,}}(?=/))({_REST})", re.IGNORECASE
)
_FIELD = re.compile("[^/?&=#]+")

MAY_HOLD_MASKED_LINK = r"\]\("
_MASKED = re.compile(
    r"\[([^\[\]]*)\]\(\s?<?(?:https?://|www\.|mailto:|[/#]|[\w-]+\.[a-z]{2,})"
    r"""(?:[^\s()\[\]]|\([^\s()]*\))*+(?:\s+(?:"([^"\[\]]*)"|'([^'\[\]]*)'))?\s?\)""",
    re.IGNORECASE,
)


def reveal_encoded(text: str) -> str:
    """Add what links spell in percent-encoded plain letters, which no real link needs."""
    if not _ENCODED_LETTER.search(text):
        return text
    hidden = [
        unquote(field)
        for link in _ANY_LINK.findall(text)
        if _ENCODED_LETTER.search(link)
        for field in _FIELD.findall(link)
        # Beside the encoded parts only plain words count: the rest are hosts and ids.
        if _ENCODED_LETTER.search(field) or field.replace("-", "").isalpha()
    ]
    return " ".join([text, *hidden])


def unmask(text: str) -> str:
    """Markdown links as their shown text. Titles go last, where they split no word."""
    titles = []

    def shown(link: re.Match[str]) -> str:
        if title := link[2] or link[3]:
            titles.append(title)
        # An address as the shown text must not swallow the word after it.
        return f"{link[1]} " if "/" in link[1] else link[1]

    text = _MASKED.sub(shown, text)
    return " ".join([text, *titles])
