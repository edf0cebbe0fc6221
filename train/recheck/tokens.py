"""Cut the pretrained tokenizer down to the tokens of the languages that the recheck reads."""

import json

import numpy as np
import polars as pl
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from hatefilter.scoring.language import name_of
from train.model.encoder import as_read
from train.recipe import RecheckSettings

TEXTS_PER_LANGUAGE = 30_000
OVERLAP_SHARE = 1 / 4  # of the parts in which a long text is read
SPECIAL_TOKENS = 4  # they come first and keep their ids, which the template for a text holds
# What the pretrained frequency of a token counts for, by whether it looks like one of ours.
OUR_PRIOR, OTHER_PRIOR = 10, 0.3
_OTHER_SCRIPT = r"\p{Lu}|[\p{L}--[\p{Latin}\p{Arabic}\p{Devanagari}\p{Han}]]"


def cut_tokenizer(rows: pl.DataFrame, settings: RecheckSettings) -> tuple[bytes, list[int]]:
    """A unigram tokenizer as JSON, and the old ids of its tokens.

    `rows` have text and language. A token ranks by its share of the language that uses it most.
    """
    model = settings.model
    whole = AutoTokenizer.from_pretrained(model.name, revision=model.revision).backend_tokenizer
    whole.no_padding()
    whole.enable_truncation(settings.max_tokens, stride=int(OVERLAP_SHARE * settings.max_tokens))
    spec = json.loads(whole.to_str())
    vocabulary = spec["model"]["vocab"]
    tokens = pl.DataFrame(vocabulary, ["token", "log_share"], orient="row")
    words = tokens["token"].str.strip_chars("▁")
    codes = set(rows["language"])
    priors = [OUR_PRIOR if name_of(word, 0) in codes else OTHER_PRIOR for word in words]
    ranks = np.exp(tokens["log_share"].to_numpy()) * priors
    ranks[words.str.len_chars() <= 1] = 1  # these spell whatever is dropped
    ranks[words.str.contains(_OTHER_SCRIPT)] = 0
    for part in rows.partition_by("language"):
        ranks = np.maximum(ranks, _shares(whole, part["text"])[: len(ranks)])
    ranks[:SPECIAL_TOKENS] = np.inf

    kept = sorted(np.argsort(-ranks, kind="stable")[: settings.vocabulary].tolist())
    spec["model"]["vocab"] = [[vocabulary[old][0], round(vocabulary[old][1], 3)] for old in kept]
    spec["added_tokens"] = []
    return json.dumps(spec, ensure_ascii=False, separators=(",", ":")).encode(), kept


def _shares(tokenizer: Tokenizer, texts: pl.Series) -> np.ndarray:
    sample = as_read(texts.gather_every(len(texts) // TEXTS_PER_LANGUAGE + 1))
    ids = np.concatenate([each.ids for each in tokenizer.encode_batch_fast(sample)])
    return np.bincount(ids, minlength=tokenizer.get_vocab_size()) / len(ids)
