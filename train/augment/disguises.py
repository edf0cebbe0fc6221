"""Ways in which people dodge filters, for augmenting and for measuring."""

import re
from collections.abc import Callable, Sequence
from random import Random

_WORD = re.compile(r"[A-Za-z]{3,}")
_DIGITS = str.maketrans("aeioAEIO", "43104310")
_MORE_DIGITS = str.maketrans("aeiostAEIOST", "431057431057")
_CYRILLIC = str.maketrans("aeopcxyiAEOPCXHT", "аеорсхуіАЕОРСХНТ")
# Where each style's "a" lies: bold, sans-serif italic, monospace, full-width, circled.
_STYLES = (0x1D41A, 0x1D622, 0x1D68A, 0xFF41, 0x24D0)
_INVISIBLES = "\u200b\u200c\u200d\u2060\u00ad\ufeff"


def _digits(word: str, random: Random) -> str:
    return word.translate(random.choice((_DIGITS, _MORE_DIGITS)))


def _lookalikes(word: str, _: Random) -> str:
    return word.translate(_CYRILLIC)


def _styled(word: str, random: Random) -> str:
    offset = random.choice(_STYLES) - ord("a")
    return "".join(chr(ord(letter) + offset) for letter in word.lower())


def _invisible(word: str, random: Random) -> str:
    return random.choice(_INVISIBLES).join(word)


def _spaced(word: str, _: Random) -> str:
    return " ".join(word)


def _dotted(word: str, _: Random) -> str:
    return ".".join(word)


def _stretched(word: str, random: Random) -> str:
    at = random.randrange(len(word))
    return word[:at] + word[at] * random.randint(2, 4) + word[at:]


def _swapped(word: str, random: Random) -> str:
    at = random.randrange(1, len(word) - 1)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


DISGUISES: dict[str, Callable[[str, Random], str]] = {
    "digits for letters": _digits,
    "look-alike letters": _lookalikes,
    "styled Unicode": _styled,
    "invisible characters": _invisible,
    "spaced letters": _spaced,
    "dotted letters": _dotted,
    "stretched letters": _stretched,
    "swapped letters": _swapped,
}


def disguise(text: str, name: str, random: Random, share: float = 1.0) -> str:
    """Disguise `share` of the words that have three letters or more."""
    change = DISGUISES[name]
    return _WORD.sub(
        lambda word: change(word[0], random) if random.random() < share else word[0], text
    )


def mistype(text: str, random: Random) -> str:
    """One word loses a letter, or the space after it."""
    if not (words := list(_WORD.finditer(text))):
        return text
    word = random.choices(words, [len(word[0]) for word in words])[0]
    at = random.choice((word.end(), random.randrange(word.start() + 1, word.end())))
    return text[:at] + text[at + 1 :]


def with_aside(text: str, aside: str, random: Random) -> str:
    """Put `aside`, or a word of it as a heading would stand, before or after `text`."""
    if random.random() < 0.5 and (words := _WORD.findall(aside)):
        aside = random.choices(words, [len(word) ** 2 for word in words])[0]
    return random.choice((" ", " ", ". ")).join(random.sample((text, aside), 2))


def surround(text: str, fillers: Sequence[str], words: int, random: Random) -> str:
    """Put `text` at a random place among harmless comments of at least `words` words in all."""
    comments = []
    while words > 0:
        comments.append(random.choice(fillers))
        words -= comments[-1].count(" ") + 1
    comments.insert(random.randint(0, len(comments)), text)
    return " ".join(comments)
