"""Tell links, whose words are not the writer's, from text that hides in one."""

import re
from urllib.parse import unquote

from hatefilter.text.clean.emphasis import GAP
from hatefilter.text.clean.lookalikes import REGIONS
from hatefilter.text.clean.sentences import sentence_in_link

_REST = r"[^\s)\]>\x22]*"
LINK = rf"https?://{_REST}|www\.[a-z0-9-]+\.{_REST}"

# Without a scheme, the ending must tell a host from a missing space, as in "fine.he/she".
_GENERIC = "com|org|net|edu|gov|mil|int|info|biz|app|dev|xyz|news|blog|wiki|social|online|site"
_LIKE_WORDS = "am|an|as|at|be|by|do|go|he|if|in|is|it|me|my|no|of|on|or|so|to|up|us|we"
_COUNTRY = "|".join(sorted({*REGIONS, "uk", "su"} - {*_LIKE_WORDS.split("|")}))
# A comma, a dash or an ellipsis ends the path, and the sentence goes on.
_PATH = r"(?:\.?[a-z0-9_~%/?&=#+:@-]|,[0-9])"
_ENDING = "|".join(
    (
        f"(?:{_GENERIC}|{_COUNTRY})(?::[0-9]+)?/{_PATH}*(?:[0-9/=_-]|[.][a-z])",
        f"(?:{_LIKE_WORDS})/(?:[a-z]+[/?=])*[a-z]*[0-9]",
    )
)
# For polars. The name stays, as it may be a word of the sentence; so does a path of one plain word.
BARE_LINK = rf"([a-z0-9])(?:\.com?)?\.(?:{_ENDING}){_PATH}*"
MAY_HOLD_BARE_LINK = r"\.[a-z]{2,12}(?::[0-9]+)?/"
# A scheme before words that are no host makes no link.
FALSE_LINK = r"https?://((?:[a-z']+[-_,+/]){2,}[a-z']+[.,!?]*(?:\s|$))"

ENCODED_LETTER = "%(?:[46][1-9a-fA-F]|[57][0-9aA])"
_ENCODED_LETTER = re.compile(ENCODED_LETTER)
_ANY_LINK = re.compile(
    rf"(?:https?://|(?<![\w.-])(?:[a-z0-9-]+\.)+[a-z]{{2,}}(?=/))({_REST})", re.IGNORECASE
)
_FIELD = re.compile("[^/?&=#]+")

IN_MASKED_LINK = "]("
_MASKED = re.compile(
    r"\[([^\[\]]*)\]\(\s?<?((?:https?://|www\.|mailto:|[/#]|[\w-]+\.[a-z]{2,})"
    r"""(?:[^\s()\[\]]|\([^\s()]*\))*+)(?:\s+(?:"([^"\[\]]*)"|'([^'\[\]]*)'))?\s?\)""",
    re.IGNORECASE,
)
_LINK = re.compile(LINK, re.IGNORECASE)
_LINK_OR_BARE = re.compile(rf"{LINK}|\.(?:{_ENDING}){_PATH}*")
_WORD = re.compile(r"[^\W\d_]{3}")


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


def with_sentences(text: str) -> str:
    """Add the sentences that links hold, since the links are about to go."""
    found = map(sentence_in_link, _LINK_OR_BARE.findall(text))
    return " ".join([text, *dict.fromkeys(filter(None, found))])


def unmask(text: str, version: int) -> str:
    """Markdown links as their shown text, and what else in them is no address.

    Many platforms show all of it. It goes last where it would split a word.
    """
    last = []

    def shown(link: re.Match[str]) -> str:
        # An address as the shown text must not swallow the word after it.
        words = f"{link[1]} " if "/" in link[1] else link[1]
        if _WORD.search(target := _LINK.sub(" ", link[2])):
            if text[link.end() : link.end() + 1].strip(" \n.,!?"):
                last.append(target)
            else:
                words += f" {target}"
        if version > 2:
            last.extend(filter(None, map(sentence_in_link, _LINK.findall(link[2]))))
        if title := link[3] or link[4]:
            last.append(title)
        return f"{GAP}{words}{GAP}"

    return " ".join([_MASKED.sub(shown, text), *dict.fromkeys(last)])
