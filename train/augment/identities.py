"""Draw and swap identity terms, so that no one group's name comes to mean hate."""

import re
import tomllib
from pathlib import Path
from random import Random

_TERMS = tomllib.loads(Path(__file__).with_name("identities.toml").read_text(encoding="utf-8"))
TRAITS: list[str] = _TERMS["traits"]
_SINGULARS, _PLURALS = zip(*_TERMS["nouns"], strict=True)
# These are mostly plain words for people, and a sentence seldom survives their swap.
_UNSWAPPED = {"men", "girls"}
_GROUP = re.compile(
    rf"\b(?:(?:{'|'.join(TRAITS)}) (?:people|folks?|men|women)"
    rf"|{'|'.join(plural for plural in _PLURALS if plural not in _UNSWAPPED)})\b",
    re.IGNORECASE,
)


def draw_group(random: Random) -> str:
    if random.random() < 0.55:
        return str(random.choice(_PLURALS))
    return f"{random.choice(TRAITS)} {random.choice(('people', 'people', 'folks', 'men', 'women'))}"


def draw_member(random: Random) -> str:
    if random.random() < 0.55:
        return str(random.choice(_SINGULARS))
    return f"{random.choice(TRAITS)} {random.choice(('person', 'person', 'man', 'woman'))}"


def swap_group(text: str, random: Random) -> str:
    """Put another group in the place of the one that `text` names, if it names just one."""
    if len({name.lower() for name in _GROUP.findall(text)}) != 1:
        return text
    return _GROUP.sub(draw_group(random), text)
