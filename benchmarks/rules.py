"""What 1,000 words and 50 patterns cost a scan."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

from benchmarks.files import COMMENTS, Files
from benchmarks.timing import HATEFILTER, Case, print_timings, time_cases
from hatefilter.scoring.bundle import Bundle

WORDS, PATTERNS, ALLOWED = 1000, 50, 100
# Rarer words than these, yet all in everyday use: a real list would match far less often.
COMMON_WORDS = 10_000
_SHAPES = (
    r"{0}\s+{1}",
    r"\b{0}s?\b",
    r"\b(?:{0}|{1})\W+(?:\w+\W+){{0,3}}now\b",
    r"{0}\.(?:com|gift|gg)/\w+",
    r"{0}.{{0,20}}\d{{3,}}",
)


def rules_text(words: Sequence[str], with_allow: bool) -> str:
    """A quarter of the words are phrases of two. `with_allow` turns some into allowed ones."""
    rare = [word for word in words[COMMON_WORDS:] if word.isalpha() and word.isascii()]
    drawn = iter(random.Random(0).sample(rare, 2 * (WORDS + PATTERNS)))
    listed = [next(drawn) if n % 4 else f"{next(drawn)} {next(drawn)}" for n in range(WORDS)]
    allowed = ALLOWED * with_allow
    rules = [f'[[block]]\nname = "words"\nwords = {json.dumps(listed[allowed:])}']
    for number in range(PATTERNS):
        pattern = _SHAPES[number % len(_SHAPES)].format(next(drawn), next(drawn))
        rules.append(f"[[block]]\nname = 'pattern {number}'\npattern = '{pattern}'")
    if with_allow:
        rules.append(f'[[allow]]\nname = "allowed"\nwords = {json.dumps(listed[:allowed])}')
        rules.append('[[allow]]\nname = "staff"\nfield = "id"\nwords = [1, 2, 3]')
    return "\n\n".join(rules)


def print_rule_costs(files: Files, rounds: int) -> None:
    scan: list[str | Path] = [*HATEFILTER, "scan", "-q", files.path("comments.jsonl")]
    cases = {"no rules": Case(scan, comments=COMMENTS)}
    words = Bundle.open().vocabulary().words
    for name, with_allow in (("block rules", False), ("block, allow and field rules", True)):
        path = files.folder / f"rules-{len(cases)}.toml"
        path.write_text(rules_text(words, with_allow))
        cases[name] = Case([*scan, "--rules", path], comments=COMMENTS)
    timings = time_cases(cases, rounds, files.folder / "output")
    print_timings(timings)
    plain = timings.pop("no rules")
    for name, timing in timings.items():
        print(f"The {name} cost {1 - timing.rate / plain.rate:.0%} of the rate.")
