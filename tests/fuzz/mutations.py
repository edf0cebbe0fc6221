"""Random damage to bytes."""

import re

_TOKENS = (
    *(bytes([each]) for each in b"\"'\\,;|\t\r\n {}[]:<>&/=#-.0\0\x1b\x7f\x80\xc3\xff"),
    *rb"""null true NaN 1e999 -1 99999999999999999999 "" {} [] [[ {"a": \" \u0000 \ud83d \u003a
    "text": "replies":[ "id":1, "data":{ sep=; <![CDATA[ ]]> &amp; &#0; &#xD800; &x; <a> </a> <a/>
    <!DOCTYPE xmlns:a="" _x0000_ _xD83D_ ''' [[block]] [allow] (?x) (?P<a> \p{ {2,} --""".split(),
    b"\r\n",
    b"\n\n",
    *(each.encode() for each in "\ufeff\u2028\u200e\x85\ufdd1\uffff²٣İ🙂"),
)
_WORD = re.compile(rb'"[^"\n]{0,40}"|\w+')
_NUMBER = re.compile(rb"\d+")
_EDGES = (b"0", b"-1", b"65536", b"2147483648", b"1e308", b"nan", b"9" * 30, b"9" * 5000)
_MOST_REPEATED_BYTES = 40_000


def mutated(content, chance):
    for _ in range(chance.choice((1, 1, 1, 2, 2, 3, 6))):
        start = chance.randint(0, len(content))
        end = min(len(content), start + chance.choice((1, 1, 2, 4, 16, 64, 256)))
        content = chance.choice(_MUTATIONS)(content, start, end, chance)
    return content


def _cut_off(content, start, end, chance):
    return content[:start]


def _delete(content, start, end, chance):
    return content[:start] + content[end:]


def _flip_a_bit(content, start, end, chance):
    flipped = bytes(each ^ 1 << chance.randrange(8) for each in content[start : start + 1])
    return content[:start] + flipped + content[start + 1 :]


def _overwrite(content, start, end, chance):
    filling = chance.choice((b"\0", b"\xff", b"\x7f", chance.randbytes(end - start)))
    return content[:start] + (filling * (end - start))[: end - start] + content[end:]


def _insert_a_token(content, start, end, chance):
    return content[:start] + chance.choice(_TOKENS) + content[start:]


def _copy_elsewhere(content, start, end, chance):
    at = chance.randint(0, len(content))
    return content[:at] + content[start:end] + content[at:]


def _repeat(content, start, end, chance):
    """Now and then so often that quadratic time shows."""
    piece = chance.choice((content[start:end] or b" ", chance.choice(_TOKENS)))
    times = chance.choice((2, 2, 3, 5, 20, 250, _MOST_REPEATED_BYTES))
    return (
        content[:start] + piece * min(times, _MOST_REPEATED_BYTES // len(piece)) + content[start:]
    )


def _replace_a_word(content, start, end, chance):
    """Mostly the syntax survives, and so the damage reaches the later steps."""
    word = _WORD.search(content, start)
    other = _WORD.search(content, chance.randint(0, len(content)))
    if not (word and other):
        return content
    new = chance.choice((other[0], chance.choice(_TOKENS)))
    return content[: word.start()] + new + content[word.end() :]


def _replace_a_number(content, start, end, chance):
    if not (number := _NUMBER.search(content, start)):
        return content
    return content[: number.start()] + chance.choice(_EDGES) + content[number.end() :]


def _move_a_line(content, start, end, chance):
    lines = content.splitlines(keepends=True) or [b""]
    line = lines.pop(chance.randrange(len(lines)))
    for _ in range(chance.randrange(3)):
        lines.insert(chance.randint(0, len(lines)), line)
    return b"".join(lines)


_MUTATIONS = (
    *(_cut_off, _delete, _overwrite, _copy_elsewhere, _repeat, _replace_a_number, _move_a_line),
    *(_flip_a_bit, _insert_a_token, _replace_a_word) * 2,
)
