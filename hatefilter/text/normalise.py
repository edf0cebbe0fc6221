"""Whole-comment clean-up, vectorised; Python sees only the few rows that need it.

polars keeps 32 compiled patterns for each thread. If a scan uses more, it compiles them all again
for every batch, so plain strings are searched as literals and rare steps wait behind a test.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from hatefilter.series import series_of
from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.clean import codes, emphasis, links, lookalikes, markup, sentences
from hatefilter.text.clean.emphasis import GAP, without_idle_gaps

Change = Callable[[pl.Series], pl.Series]
# Python searches so little text in the time that polars takes to begin.
MOST_BYTES_FOR_PYTHON = 1500

_INVISIBLE = r"[\p{Cf}\p{Default_Ignorable_Code_Point}\x{1F3FB}-\x{1F3FF}\x00-\x08\x0e-\x1f\x7f]"
_NOT_PLAIN_ASCII = r"[^\t-\r -_a-~]"
_LINE_BREAKS = ["\n", "\r", "\t", "\v", "\f"]
# Typographic marks and pictures are most of what English has beyond ASCII, and NFKC keeps them.
_MAY_BE_FOLDED = r"[^\t-\r -~‘’“”–—\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
# Anonymised corpora each have their own markers, from which a model would learn the corpus.
_MARKERS = {
    **dict.fromkeys(("[linebreak]", "[name]", "[religion]", "[url]", "[user]"), " "),
    **dict.fromkeys(("<user>", "<url>", "<email>", "<phone>", "<censored>"), " "),
    **dict.fromkeys(("<number>", "<percent>", "<money>", "<date>", "<time>"), " 10 "),
}

_MAY_BE_SPELLED_OUT = r"(?:^|[^a-z0-9'])[a-z][ ._*/-][a-z][ ._*/-][a-z](?:$|[^a-z0-9])"
# Marks go before spaces, or the "I" of "I h.a.t.e" would take the "h". "I'm" is no single letter.
_LETTERS_APART = r"(?<![^\W_])(?<!\w')[a-z]({})[a-z](?:\1[a-z])*(?![^\W_]|(?<=i)')"
_BY_MARKS, _BY_SPACES = (_LETTERS_APART.format(gap) for gap in ("[._*/-]", " "))
_SPELLED_OUT_1 = [re.compile(_BY_MARKS), re.compile(_BY_SPACES)]
# The ends of words with emphasis inside, as in "be*e*n" or "wh**e**n I", are no single letters.
_NO_WORD_BEFORE = r"(?<![^\W_][*_&])(?<![^\W_]\*\*)(?<![^\W_]\*\*\*)"
_NO_WORD_AFTER = r"(?![*_&]{1,3}[^\W_])"
_NO_EMPHASIS = r"(?!(?<=\w[*_])[a-z][*_][a-z]\b(?![*_][a-z])|[a-z][*_][a-z][*_][a-z]{2})"
_SPELLED_OUT = [
    re.compile(_NO_EMPHASIS + _BY_MARKS),
    re.compile(_NO_WORD_BEFORE + _BY_SPACES + _NO_WORD_AFTER),
]

_SPACED = {**_MARKERS, **dict.fromkeys(_LINE_BREAKS, " ")}
_MAY_BE_SPACED = r"[\[<\t-\r]"

# One pass finds the rows that any step of `clean` could change.
_MAY_BE_DISGUISED = "|".join(
    (
        _NOT_PLAIN_ASCII,
        markup.MAY_HOLD_HTML_OR_COMMENT,
        markup.MAY_HOLD_BBCODE,
        re.escape(links.IN_MASKED_LINK),
        links.ENCODED_LETTER,
        emphasis.MAY_HOLD_SURE_PAIR,
        codes.MAY_HOLD_ESCAPED_CODE,
        lookalikes.MAY_HOLD_SHORTCODE,
    )
)
_MAY_HOLD_RARE_DISGUISE = "|".join(
    (
        r"[\x03\x04\x1b\x9b§\u202e\u20e3\u249c-\u24b5\U0001f110-\U0001f129]",
        markup.MAY_HOLD_BBCODE,
        codes.MAY_HOLD_ESCAPED_CODE,
        lookalikes.MAY_HOLD_INDICATORS,
    )
)
# Most disguised rows hold only typographic marks or pictures, and skip the steps for markup.
_MAY_HOLD_MARKUP = "|".join(
    (
        rf"[<&\[{GAP}]",
        re.escape(links.IN_MASKED_LINK),
        links.ENCODED_LETTER,
        emphasis.MAY_HOLD_SURE_PAIR,
        _MAY_HOLD_RARE_DISGUISE,
    )
)
_QUOTED_OR_HANDLE = r'"[^"]*"|@\w+|\brt\b'
_OUTER_QUOTE = r'\B"|"\B'  # one between letters is left to the word resolver
_TWO_WORDS = r"[a-z0-9][^ ]* .*[a-z0-9]"
_OPENS_WITH_TWO_WORDS = r'^[^"]* [a-qs-z][^"]* [a-qs-z]'  # "r" may begin "rt"
_IRREGULAR = {"can't": "can not", "won't": "will not", "shan't": "shall not", "ain't": "is not"}
_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}


def clean(texts: pl.Series, version: int = NORMALISER_VERSION) -> pl.Series:
    """Undo markup and Unicode disguises, keeping the case."""
    if version > 1:
        return rewrite(texts, _MAY_BE_DISGUISED, partial(_as_shown, version))
    texts = rewrite(texts, markup.MAY_HOLD_HTML, _each(markup.strip_html))
    return rewrite(texts, _NOT_PLAIN_ASCII, _fold_unicode)


def normalise(texts: pl.Series, version: int = NORMALISER_VERSION) -> pl.Series:
    """Return clean lower-case text, without links or markers, split by plain spaces alone."""
    texts = clean(texts, version).str.to_lowercase()
    texts = rewrite(texts, _MAY_BE_SPACED, lambda rows: rows.str.replace_many(_SPACED))
    if version > 1:
        texts = rewrite(texts, r"/|www\.", partial(_without_links, version))
        texts = rewrite(texts, '"', _without_idle_quotes, literal=True)
    else:
        texts = texts.str.replace_all(links.LINK, " ")
    join = partial(_join_spelled_out, _SPELLED_OUT if version > 1 else _SPELLED_OUT_1)
    return rewrite(texts, _MAY_BE_SPELLED_OUT, _each(join))


def words_only(normalised: pl.Series) -> pl.Series:
    """The cleaning of Rajput et al.: no contractions, punctuation or one-letter words."""
    texts = normalised.str.replace_many(_IRREGULAR).str.replace_all(r"\blet's\b", "let us")
    texts = texts.str.replace_all(r"\b(it|he|she|that|there|here|what|who)'s\b", "$1 is")
    for ending, word in _ENDINGS.items():
        texts = texts.str.replace_all(rf"\b(\w+){ending}\b", f"$1 {word}")
    return texts.str.extract_all(r"[\p{L}\p{N}]{2,}").list.join(" ")


def _as_shown(version: int, texts: pl.Series) -> pl.Series:
    return _fold_unicode(rewrite(texts, _MAY_HOLD_MARKUP, partial(_without_markup, version)))


def _without_markup(version: int, texts: pl.Series) -> pl.Series:
    strip_html = _each(partial(markup.strip_html_keeping_prose, version=version))
    unmask = _each(partial(links.unmask, version=version))
    texts = rewrite(texts, "%", _each(links.reveal_encoded), literal=True)
    texts = texts.str.replace_all(markup.MARKUP_AFTER_LINK, "$1 $2")
    texts = rewrite(texts, markup.MAY_HOLD_HTML_OR_COMMENT, strip_html)
    texts = rewrite(texts, links.IN_MASKED_LINK, unmask, literal=True)
    texts = rewrite(texts, _MAY_HOLD_RARE_DISGUISE, partial(_undo_rare_disguises, version))
    texts = rewrite(texts, emphasis.MAY_HOLD_SURE_PAIR, _each(emphasis.without_sure_pairs))
    return rewrite(texts, GAP, _each(without_idle_gaps), literal=True)


def _undo_rare_disguises(version: int, texts: pl.Series) -> pl.Series:
    without_bbcode = _each(partial(markup.without_bbcode, version=version))
    texts = rewrite(texts, codes.MAY_HOLD_CODE, _without_colours)
    texts = rewrite(texts, markup.MAY_HOLD_BBCODE, without_bbcode)
    texts = rewrite(texts, codes.OVERRIDE, _each(codes.in_both_orders), literal=True)
    texts = rewrite(texts, lookalikes.MAY_HOLD_INDICATORS, _each(lookalikes.read_indicators))
    return _each(lookalikes.without_frames)(texts)


def _without_colours(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(codes.COLOUR_CODE, "")
    texts = texts.str.replace_all(codes.BEFORE_CODE_LETTER, codes.SIGN)
    return texts.str.replace_all(codes.LONE_CODE, "")


def _without_links(version: int, texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(links.FALSE_LINK, " $1")
    if version > 2:
        # Python's search for this pattern would take quadratic time.
        chosen = texts.str.contains(sentences.MAY_BE_IN_LINK)
        texts = rewrite_chosen(texts, chosen, _each(links.with_sentences))
    texts = texts.str.replace_all(links.LINK, " ")
    return rewrite(
        texts, links.MAY_HOLD_BARE_LINK, lambda rows: rows.str.replace_all(links.BARE_LINK, "$1 ")
    )


def _without_idle_quotes(texts: pl.Series) -> pl.Series:
    """Quote marks tell something only in pairs, and where the writer adds words of their own."""
    kept = texts.str.count_matches('"', literal=True) > 1
    if kept.any():
        unsure = kept & ~texts.str.contains(_OPENS_WITH_TWO_WORDS)
        unquoted = texts.filter(unsure).str.replace_all(_QUOTED_OR_HANDLE, " ")
        kept.scatter(np.flatnonzero(unsure.to_numpy()), unquoted.str.contains(_TWO_WORDS))
    return rewrite_chosen(texts, ~kept, lambda rows: rows.str.replace_all(_OUTER_QUOTE, ""))


def _each(change: Callable[[str], str]) -> Change:
    return lambda texts: series_of([change(text) for text in texts.to_list()])


def _fold_unicode(texts: pl.Series) -> pl.Series:
    return rewrite(texts, _MAY_BE_FOLDED, _fold_letters).str.replace_many(lookalikes.TYPED_MARKS)


def _fold_letters(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(_INVISIBLE, "").str.normalize("NFKC")
    return rewrite(texts, lookalikes.MAY_HOLD_LOOKALIKE, _each(lookalikes.in_plain_letters))


def _join_spelled_out(patterns: list[re.Pattern[str]], text: str) -> str:
    # Like a hashtag, the joined letters may be several words; the tokenizer parts those.
    for pattern in patterns:
        text = pattern.sub(lambda letters: "#" + letters[0][::2], text)
    return text


def rewrite(texts: pl.Series, pattern: str, change: Change, literal: bool = False) -> pl.Series:
    """Change only the texts that hold the pattern, which Python and polars must read alike."""
    if texts.estimated_size() > MOST_BYTES_FOR_PYTHON or texts.has_nulls():
        return rewrite_chosen(texts, texts.str.contains(pattern, literal=literal), change)
    search = re.compile(re.escape(pattern) if literal else pattern).search
    holding = [search(text) is not None for text in texts.to_list()]
    return rewrite_chosen(texts, pl.Series(holding), change) if any(holding) else texts


def rewrite_chosen(texts: pl.Series, chosen: pl.Series, change: Change) -> pl.Series:
    if not chosen.any():
        return texts
    if chosen.all(ignore_nulls=False):
        return change(texts)
    return texts.clone().scatter(np.flatnonzero(chosen.to_numpy()), change(texts.filter(chosen)))
