"""The cleaning of Rajput et al., for bundles of the study's networks."""

import polars as pl

_IRREGULAR = {"can't": "can not", "won't": "will not", "shan't": "shall not", "ain't": "is not"}
_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}


def words_only(normalised: pl.Series) -> pl.Series:
    """Expand contractions, and drop punctuation and one-letter words."""
    texts = normalised.str.replace_many(_IRREGULAR).str.replace_all(r"\blet's\b", "let us")
    texts = texts.str.replace_all(r"\b(it|he|she|that|there|here|what|who)'s\b", "$1 is")
    for ending, word in _ENDINGS.items():
        texts = texts.str.replace_all(rf"\b(\w+){ending}\b", f"$1 {word}")
    return texts.str.extract_all(r"[\p{L}\p{N}]{2,}").list.join(" ")
