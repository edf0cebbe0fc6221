"""Take emphasis, spoiler and typed colour marks out of words.

The same signs also mask letters, join names and do sums, so the vocabulary decides.
"""

import re
from collections.abc import Callable

# Markup between letters may lie inside a word or between two, so this marks the gap that it leaves.
GAP = "\ufdd0"  # a noncharacter, which Unicode keeps for internal use

_GAPS = re.compile(f"{GAP}+")
_IDLE = re.compile(rf"{GAP}(?!(?<=[^\W_]{GAP})[^\W_])")
_WORD = re.compile(rf"(?:[^\W_]|[{GAP}@$]|(?<=\w)'(?=\w))+")

_SIGN = r"""[*_~|^=\\"\[\](){}<>]"""
_MARK = rf"(?:>!|!<|{_SIGN})"
_MARKS = re.compile(f"{_MARK}+")
_MARKED_WORD = re.compile(rf"(?:[^\W_]|>!|!<|{_SIGN}|(?<=\w)'(?=\w))+")
_PAIR = re.compile(r"(\*{1,3}|_{1,3}|~~?|\|\||==)([^*_~|=]+)\1")
_STRONG = re.compile(r"\*\*|~~|\|\||>!")
# Minecraft servers take "&c" for a colour, and many games "^1".
_TYPED_COLOUR = re.compile(r"&#[0-9a-f]{6}|&[0-9a-fk-or]|\^[0-9]")
_COLOURED_WORD = re.compile(r"[a-z0-9&^#]+")
_SHORTEST_COLOURED = 4
_LONGEST = 200

MAY_BE_MARKED = re.compile(rf"[^\W_](?:{_MARK}){{1,12}}[^\W_]|[&^]")

MAY_HOLD_SURE_PAIR = r"~~|\|\||__|>!|\^\(|`"  # for polars
# Unicode's white space: `\s` would take four control characters too.
_SPACE = r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_SURE_PAIRS = {
    "~~": re.compile(f"~~([^{_SPACE}~]*+)~~"),
    "||": re.compile(rf"\|\|([^{_SPACE}|]*+)\|\|"),
    "__": re.compile(f"__([^{_SPACE}_]*+)__"),
    ">!": re.compile(">!([^<>]*)!<"),
    "^(": re.compile(r"\^\(([^()]*+)\)"),
    "`": re.compile(f"`++([^`{_SPACE}]++)`+|``+"),
}

Repair = Callable[[str], str | None]


def without_idle_gaps(text: str) -> str:
    return _IDLE.sub("", _GAPS.sub(GAP, text))


def close_or_part(chunk: str, repair: Callable[[str], str | None]) -> str:
    """Part a word at its gaps only where it is unknown and all the pieces are known."""

    def read(word: re.Match[str]) -> str:
        pieces = word[0].split(GAP)
        joined = "".join(pieces)
        apart = all((len(each) > 1 or each in ("a", "i")) and repair(each) for each in pieces)
        return " ".join(pieces) if apart and not repair(joined) else joined

    return _WORD.sub(read, chunk)


def without_sure_pairs(text: str) -> str:
    """These pairs mask no letters, so they go whatever the word."""
    for opening, pair in _SURE_PAIRS.items():
        if opening in text:
            text = pair.sub(rf"{GAP}\1{GAP}", text)
    return text


def without_marks(chunk: str, repair: Repair) -> str:
    if "&" in chunk or "^" in chunk:
        chunk = _COLOURED_WORD.sub(lambda word: _uncoloured(word[0], repair), chunk)
    return _MARKED_WORD.sub(lambda word: _joined(word[0], repair), chunk)


def _uncoloured(word: str, repair: Repair) -> str:
    plain, codes = _TYPED_COLOUR.subn("", word)
    if not codes or len(plain) < _SHORTEST_COLOURED or repair(plain) != plain:
        return word
    is_list = codes == 1 and all(repair(each) == each for each in word.split("&"))  # "you&all"
    return word if is_list else plain


def _joined(word: str, repair: Repair) -> str:
    pieces = [piece for piece in _MARKS.split(word) if piece]
    joined = "".join(pieces)
    if len(pieces) < 2 or len(word) > _LONGEST or not joined.replace("'", "").isalpha():
        return word
    start, end = word.index(pieces[0]), word.rindex(pieces[-1]) + len(pieces[-1])
    before, inner, after = word[:start], word[start:end], word[end:]
    # Quote marks and triple brackets around the word are tokens of their own.
    plain = f"{before and _kept(before, inner)}{joined}{after and _kept(after, inner)}"
    paired = not set(_PAIR.sub(r"\2", word)) & set("*_~|=") and _PAIR.search(word) is not None
    known = repair(joined) == joined
    if known and paired and (inner != word or _STRONG.search(word)):
        return plain
    if masked := repair(inner):  # the marks stand for letters
        return plain if masked == joined else word
    apart = all(len(piece) > 1 and repair(piece) == piece for piece in pieces)
    if paired and _STRONG.search(word):
        return plain if not apart and (len(pieces) > 2 or inner != word) else word
    if not known:
        return word
    if "*" in inner and not paired:  # "f***k" is masked, whether or not "fk" is known
        return plain if min(map(len, pieces)) > 1 or len(joined) > 4 else word
    return plain if paired or not apart or len(pieces) > 2 or _STRONG.search(word) else word


def _kept(marks: str, inner: str) -> str:
    return "".join(re.findall(r"\(\(\(|\)\)\)" if '"' in inner else r'"|\(\(\(|\)\)\)', marks))
