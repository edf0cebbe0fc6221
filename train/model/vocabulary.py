"""Choose the words and fall-back pieces that a model will know."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl

from hatefilter.text.normalise import clean, normalise
from hatefilter.text.parts import EMOJI, split_parts
from hatefilter.text.repair.spelling import is_stretched
from hatefilter.text.tokenizer import Tokenizer
from hatefilter.text.vocabulary import BEGINNING, CONTINUATION, Vocabulary
from hatefilter.text.words import RESIDUE
from train.recipe import VocabularySettings

_WORD = re.compile(
    rf"[a-z]+(?:'(?:t|m|re|ve|ll|d|all))?|\d{{1,2}}|\d{{4}}|[.,!?\"]|\(\(\(|\)\)\)|{EMOJI}"
)
# "it's" is a word of its own, while "cat's" is "cat" and "'s".
_CONTRACTION = re.compile(r"(?:it|he|she|that|there|here|what|who|let)'s")
_PIECE = re.compile(r"(?:##)?(?:[a-z]+|\d)")
_DETERMINERS = ("the", "a", "an", "all", "these", "those", "some", "many", "most", "other", "are")
_NAME_CAPITAL_SHARE = 0.6
_NAME_DETERMINER_SHARE = 0.08


def build_vocabulary(
    texts: pl.Series, bert_pieces: Iterable[str], settings: VocabularySettings
) -> Vocabulary:
    counts = Counter(
        part
        for text in normalise(texts)
        for part in dict.fromkeys(part for chunk in text.split(" ") for part in split_parts(chunk))
    )
    left_out = find_names(texts) | RESIDUE
    words = [
        word
        for word, count in counts.most_common()
        if count >= settings.min_word_count
        and (_WORD.fullmatch(word) or _CONTRACTION.fullmatch(word))
        and word not in left_out
        and not is_stretched(word)
    ]
    pieces = [
        piece if piece.startswith(CONTINUATION) else BEGINNING.format(piece)
        for piece in sorted(bert_pieces)
        if _PIECE.fullmatch(piece)
    ]
    return _keep_used_pieces(Vocabulary([*words, "'s"], pieces), texts, settings.min_piece_count)


def find_names(texts: pl.Series) -> set[str]:
    """Words capitalised mid-sentence that take no determiner, as "Mary" but not "Muslims"."""
    cased = texts.filter(texts.str.contains("[A-Z]"))
    pairs = clean(cased).str.extract_all(r"[\w']+|[^\w\s]").alias("word").to_frame()
    word, previous = pl.col("word"), pl.col("previous")
    uses = (
        pairs.explode("word")
        .with_columns(previous=word.shift())
        .filter(previous.str.contains("^[a-z]+$") & word.str.contains("^[A-Za-z][a-z]+$"))
        .group_by(word.str.to_lowercase().alias("lower"))
        .agg(capital=word.str.contains("^[A-Z]").mean(), common=previous.is_in(_DETERMINERS).mean())
    )
    is_name = (uses["capital"] >= _NAME_CAPITAL_SHARE) & (uses["common"] < _NAME_DETERMINER_SHARE)
    return set(uses.filter(is_name)["lower"])


def _keep_used_pieces(vocabulary: Vocabulary, texts: pl.Series, min_count: int) -> Vocabulary:
    """Single characters always stay, so that any Latin word can be spelt."""
    ids = Tokenizer(vocabulary).encode(texts.to_list()).ids
    counts = dict(
        zip(vocabulary.tokens, np.bincount(ids, minlength=len(vocabulary.tokens)), strict=True)
    )
    kept = [
        piece
        for piece in vocabulary.pieces
        if counts[piece] >= min_count or len(piece.strip("#")) == 1
    ]
    return Vocabulary(vocabulary.words, sorted(kept, key=lambda piece: -counts[piece]))
