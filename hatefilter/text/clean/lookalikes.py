"""Letters of other alphabets and styles, and emoji, that stand in for Latin letters."""

import re
import string


def _pairs(disguised: str, plain: str) -> dict[str, str]:
    return dict(zip(disguised, plain, strict=True))


def _alphabet_from(first: int) -> dict[str, str]:
    return {chr(first + index): letter for index, letter in enumerate(string.ascii_lowercase)}


# Decorative forms that NFKC leaves alone, and typographic marks.
TYPED_MARKS = _pairs("‘’`“”", "'''" + '""')
_STYLED = {
    **_pairs("ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘꞯǫʀꜱᴛᴜᴠᴡʏᴢɡɑıɩ", "abcdeffghijklmnopqqrstuvwyzgaii"),
    **_alphabet_from(0x1F150),  # white on black circles
    **_alphabet_from(0x1F170),  # white on black squares
    **_pairs("‚ʼ„«»", "''" + '"""'),
    **dict.fromkeys("\x85\u1680\u2028\u2029\u2800", " "),
}

_TO_PLAIN = str.maketrans(_STYLED)
_FOREIGN = {
    **_pairs("аеорсухіјѕԁԛԝһӏкпгтмнвьѵ", "aeopcyxijsdqwhlknrtmhbbv"),
    **_pairs("АВЕКМНОРСТУХІЈЅԚԜ", "ABEKMHOPCTYXIJSQW"),
    **_pairs("αβεηικνορτυχωγϲ", "abenikvoptuxwyc"),
    **_pairs("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX"),
    **_pairs("օսոհց", "ounhg"),
}
_TO_LATIN = str.maketrans(_FOREIGN)
_LETTERS = "".join(_FOREIGN)
_WORD = re.compile(r"[^\W\d_]+")

_MIXES_ALPHABETS = re.compile(f"[a-zA-Z][{_LETTERS}]|[{_LETTERS}][a-zA-Z]")
MAY_HOLD_LOOKALIKE = f"[{''.join(_STYLED)}]|{_MIXES_ALPHABETS.pattern}"

_FIRST = 0x1F1E6
_INDICATOR = "[\U0001f1e6-\U0001f1ff]"
_TO_LETTERS = {_FIRST + at: letter for at, letter in enumerate(string.ascii_lowercase)}
# The region codes that have a flag: each first letter, then its second letters.
_REGIONS = """a:cdefgilmoqrstuwxz b:abdefghijlmnoqrstvwyz c:acdfghiklmnopqruvwxyz d:egjkmoz
e:aceghrstu f:ijkmor g:abdefghilmnpqrstuwy h:kmnrtu i:cdelmnoqrst j:emop k:eghimnprwyz
l:abcikrstuvy m:acdefghklmnopqrstuvwxyz n:acefgilopruz o:m p:aefghklmnrstwy q:a r:eosuw
s:abcdeghijklmnorstvxyz t:acdfghjklmnortvwz u:agmnsyz v:aceginu w:fs x:k y:et z:amw"""
REGIONS = {row[0] + second for row in _REGIONS.split() for second in row[2:]}
_RUN = re.compile(f"{_INDICATOR}+")
_PHRASE = re.compile(f"{_INDICATOR}(?:[ ,\u200b-\u200d\u2060\ufe0f]{{0,8}}{_INDICATOR})*")
_SHORTCODE = re.compile(":regional_indicator_([a-z]):")
_FEWEST_FLAGS = 3

# These mean something else alone, so they are letters only inside a word.
_SIGNS = {
    **{"🆎": "ab", "🆑": "cl", "🆔": "id", "🆖": "ng", "🆗": "ok", "🆘": "sos", "🆙": "up"},
    **{"🆚": "vs", "⭕": "o", "❌": "x", "✖": "x", "✝": "t", "➕": "t", "♏": "m", "♑": "n"},
    **{"💲": "s", "❗": "i", "❕": "i"},
}
_SIGN = f"[{''.join(_SIGNS)}]"
_SIGNS_IN_WORD = re.compile(f"(?<=[a-z]){_SIGN}(?=[a-z])|[🆎-🆚](?=[a-z])|(?<=[a-z])[🆎-🆚]")

MAY_HOLD_SHORTCODE = ":regional_indicator_"
MAY_HOLD_INDICATORS = f"{_INDICATOR}|{MAY_HOLD_SHORTCODE}"
HOLDS_EMOJI_LETTER = re.compile(f"{_INDICATOR}|{_SIGN}")
# NFKC would put brackets around each of these, and leave a keycap's frame behind its digit.
_UNFRAMED = str.maketrans({**_alphabet_from(0x249C), **_alphabet_from(0x1F110), "\u20e3": ""})


def in_plain_letters(text: str) -> str:
    """Rewrite words that read as Latin throughout; real Greek or Cyrillic words stay."""

    def rewrite(word: re.Match[str]) -> str:
        latin = word[0].translate(_TO_LATIN)
        return latin if latin.isascii() else word[0]

    text = text.translate(_TO_PLAIN)
    return _WORD.sub(rewrite, text) if _MIXES_ALPHABETS.search(text) else text


def without_frames(text: str) -> str:
    return text.translate(_UNFRAMED)


def read_indicators(text: str) -> str:
    """Needs the invisible characters still in place: they keep letters from pairing as flags."""
    text = _SHORTCODE.sub(lambda code: chr(_FIRST + ord(code[1]) - ord("a")) + "\u200b", text)
    return _PHRASE.sub(_read_phrase, text)


def guess_letters(chunk: str) -> str:
    """A reading of flags and signs as letters, which counts only if it gives a known word."""

    def spell(run: re.Match[str]) -> str:
        letters = run[0].translate(_TO_LETTERS)
        return letters if len(set(_regions(letters))) >= _FEWEST_FLAGS else run[0]

    return _SIGNS_IN_WORD.sub(lambda sign: _SIGNS.get(sign[0], sign[0]), _RUN.sub(spell, chunk))


def _read_phrase(phrase: re.Match[str]) -> str:
    spelled = {run for run in _RUN.findall(phrase[0]) if not _is_flags(run)}
    # Among words in joined letters, "be" is a word too and not Belgium.
    if sum(len(run) > 2 for run in spelled) > 1:
        return phrase[0].translate(_TO_LETTERS)
    return _RUN.sub(
        lambda run: run[0].translate(_TO_LETTERS) if run[0] in spelled else run[0], phrase[0]
    )


def _is_flags(run: str) -> bool:
    pairs = _regions(run.translate(_TO_LETTERS))
    if len(pairs) > 2 and len(pairs[-1]) == 1 and pairs[-2] in pairs[:-2]:
        pairs.pop()  # a row of flags that a length limit cut short
    return REGIONS.issuperset(pairs)


def _regions(letters: str) -> list[str]:
    return [letters[at : at + 2] for at in range(0, len(letters), 2)]
