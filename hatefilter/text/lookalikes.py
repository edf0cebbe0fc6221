"""Letters of other alphabets and styles that stand in for Latin ones."""

import re
import string


def _pairs(disguised: str, plain: str) -> dict[str, str]:
    return dict(zip(disguised, plain, strict=True))


def _alphabet_from(first: int) -> dict[str, str]:
    return {chr(first + index): letter for index, letter in enumerate(string.ascii_lowercase)}


# Decorative forms that NFKC leaves alone, and typographic marks.
STYLED = {
    **_pairs("ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘꞯǫʀꜱᴛᴜᴠᴡʏᴢɡɑıɩ", "abcdeffghijklmnopqqrstuvwyzgaii"),
    **_alphabet_from(0x1F150),  # white on black circles
    **_alphabet_from(0x1F170),  # white on black squares
    **_pairs("‘’‚`ʼ“”„«»", "'''''" + '"""""'),
}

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

MIXES_ALPHABETS = f"[a-zA-Z][{_LETTERS}]|[{_LETTERS}][a-zA-Z]"


def latinise(text: str) -> str:
    """Rewrite words that read as Latin throughout; real Greek or Cyrillic words stay."""

    def rewrite(word: re.Match[str]) -> str:
        latin = word[0].translate(_TO_LATIN)
        return latin if latin.isascii() else word[0]

    return _WORD.sub(rewrite, text)
