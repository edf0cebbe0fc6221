"""fastText vectors trained on our own corpora. They are not the paper's crawl-300d-2M."""

from pathlib import Path

from gensim.models import FastText

from hatefilter.text.normalise import normalise, words_only
from train.cache import cache_path
from train.data.corpora import load_corpora, split_of
from train.progress import console
from train.study.choices import NORMALISER_VERSION

# fastText's own skip-gram defaults, but as wide as the paper's vectors and with rarer words.
SETTINGS = {"sg": 1, "vector_size": 300, "min_count": 2, "alpha": 0.05, "sample": 1e-4}
NGRAM_BUCKETS = 200_000


def local_fasttext(data: Path, cache: Path, seed: int) -> Path:
    """A `.vec` file, trained on the train rows of `data/train` unless it is cached."""
    rows = split_of(load_corpora(data), "train")
    texts = words_only(normalise(rows["text"], NORMALISER_VERSION)).to_list()
    path = cache_path(cache, "fasttext-local.vec", texts, SETTINGS, seed)
    if not path.exists():
        console.print(f"Training fastText vectors on {len(texts):,} comments")
        sentences = [text.split() for text in texts]
        # With more workers the result would vary from run to run.
        model = FastText(sentences, bucket=NGRAM_BUCKETS, seed=seed, workers=1, **SETTINGS)
        partial = path.with_suffix(".partial")
        model.wv.save_word2vec_format(str(partial))
        partial.replace(path)
    return path
