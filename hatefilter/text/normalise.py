"""Whole-comment clean-up, vectorised; Python sees only the few rows that need it."""

import re
from collections.abc import Callable, Sequence

import polars as pl

from hatefilter.text.lookalikes import MIXES_ALPHABETS, STYLED, latinise
from hatefilter.text.markup import MAY_HOLD_HTML, strip_html

_INVISIBLE = r"[\p{Cf}\p{Default_Ignorable_Code_Point}\x{1F3FB}-\x{1F3FF}\x00-\x08\x0e-\x1f\x7f]"
_NOT_PLAIN_ASCII = r"[^\t-\r -_a-~]"
_OTHER_SPACE = r"[\x{85}\x{1680}\x{2028}\x{2029}\x{2800}]"
_LINE_BREAKS = ["\n", "\r", "\t", "\v", "\f"]
_LINK = r"https?://[^\s)\]>\x22]*|www\.[a-z0-9-]+\.[^\s)\]>\x22]*"
# Anonymised corpora each have their own markers, from which a model would learn the corpus.
_MARKERS = {
    **dict.fromkeys(("[linebreak]", "[name]", "[religion]", "[url]", "[user]"), " "),
    **dict.fromkeys(("<user>", "<url>", "<email>", "<phone>", "<censored>"), " "),
    **dict.fromkeys(("<number>", "<percent>", "<money>", "<date>", "<time>"), " 10 "),
}

_MAY_BE_SPELLED_OUT = r"(?:^|[^a-z0-9'])[a-z][ ._*/-][a-z][ ._*/-][a-z](?:$|[^a-z0-9])"
# Marks go before spaces, or the "I" of "I h.a.t.e" would take the "h". "I'm" is no single letter.
_SPELLED_OUT = [
    re.compile(rf"(?<![^\W_])(?<!\w')[a-z]({gap})[a-z](?:\1[a-z])*(?![^\W_]|(?<=i)')")
    for gap in ("[._*/-]", " ")
]


def to_series(texts: Sequence[str]) -> pl.Series:
    """Hold texts in polars, which takes no lone surrogates."""
    try:
        return pl.Series(texts, dtype=pl.String)
    except (UnicodeError, TypeError):
        return pl.Series([_without_surrogates(text) for text in texts], dtype=pl.String)


def clean(texts: pl.Series) -> pl.Series:
    """Undo HTML and Unicode disguises, keeping the case."""
    texts = _rewrite(texts, MAY_HOLD_HTML, _each(strip_html))
    return _rewrite(texts, _NOT_PLAIN_ASCII, _fold_unicode)


def normalise(texts: pl.Series) -> pl.Series:
    """Return clean lower-case text, without links or markers, split by plain spaces alone."""
    texts = clean(texts).str.to_lowercase()
    texts = texts.str.replace_many({**_MARKERS, **dict.fromkeys(_LINE_BREAKS, " ")})
    texts = texts.str.replace_all(_LINK, " ")
    return _rewrite(texts, _MAY_BE_SPELLED_OUT, _each(_join_spelled_out))


def _rewrite(texts: pl.Series, pattern: str, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    rows = texts.str.contains(pattern).arg_true()
    return texts.clone().scatter(rows, change(texts.gather(rows))) if len(rows) else texts


def _each(change: Callable[[str], str]) -> Callable[[pl.Series], pl.Series]:
    return lambda texts: to_series([change(text) for text in texts.to_list()])


def _fold_unicode(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(_INVISIBLE, "").str.normalize("NFKC")
    texts = texts.str.replace_many(STYLED).str.replace_all(_OTHER_SPACE, " ")
    return _rewrite(texts, MIXES_ALPHABETS, _each(latinise))


def _join_spelled_out(text: str) -> str:
    # Like a hashtag, the joined letters may be several words; the tokenizer parts those.
    for pattern in _SPELLED_OUT:
        text = pattern.sub(lambda letters: "#" + letters[0][::2], text)
    return text


def _without_surrogates(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
