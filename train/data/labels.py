"""The model-labelled verdicts of `train/labels/`, and the key by which they find their texts."""

import hashlib
import html
import re
import unicodedata
from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError

LABELS = Path(__file__).parent.parent / "labels"
VERDICTS = {"harmless": 0.0, "unsure": 0.5, "hate": 1.0}
LEAST_FOUND = 0.95

# Whatever one cleaning replaces and another keeps: links, handles, addresses, corpora's markers.
_REPLACED = re.compile(
    r"(?:https?://|www\.)[^\s)\]\"]*|(?<=\w\.)(?:com|org|net|edu|gov|io|ly|co|be|uk|tv|me)/[^\s)\]\"]*"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+\.[a-z.]{2,}|@[\w-]+|\bu/[\w-]+|<\w+>|\[(?:url|user|linebreak)\]|\\n"
)
_NOT_LETTER = re.compile(r"[\W\d_]+")
_SCHEMA = {
    "key": pl.String,
    "split": pl.String,
    "label": pl.String,
    "threat": pl.Float32,
    "objects": pl.Float32,
    "chosen": pl.String,
}


def label_key(text: str) -> str:
    """From the letters alone, so that other spacing, escaping or masking gives the same key."""
    plain = unicodedata.normalize("NFKC", html.unescape(html.unescape(text))).casefold()
    letters = _NOT_LETTER.sub("", _REPLACED.sub(" ", plain)) or "".join(plain.split())
    return hashlib.sha256(letters.encode()).hexdigest()[:12]


def label_keys(texts: pl.Series) -> pl.Series:
    return pl.Series("key", list(map(label_key, texts.to_list())), pl.String)


def read_labels(folder: Path = LABELS) -> pl.DataFrame:
    """A row for each reading, with its `corpus`. A comment that was read twice has two."""
    parts = (
        pl.read_csv(path, schema=_SCHEMA).with_columns(corpus=pl.lit(path.stem))
        for path in sorted(folder.glob("*.csv"))
    )
    return pl.concat([pl.DataFrame(schema={**_SCHEMA, "corpus": pl.String}), *parts])


def with_verdicts(rows: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Adds `verdict`, `threatens` and `objects` (means over the readings) and `random`.

    A labelled row takes the split that it was read in, which other cleaning would draw anew.
    """
    verdicts = labels.group_by("corpus", "key").agg(
        read_in=pl.col("split").first(),
        verdict=pl.col("label").replace_strict(VERDICTS, return_dtype=pl.Float32).mean(),
        threatens=pl.col("threat").mean(),
        objects=pl.col("objects").mean(),
        random=(pl.col("chosen") == "random").any(),
    )
    keys = label_keys(rows["text"])
    rows = rows.with_columns(keys).join(verdicts, ["corpus", "key"], "left", maintain_order="left")
    is_read = pl.col("verdict").is_not_null()
    rows = rows.filter(~is_read | pl.struct("corpus", "key").is_first_distinct())
    _check_found(rows.filter(is_read), verdicts)
    return rows.with_columns(
        pl.col("random").fill_null(False), split=pl.coalesce("read_in", "split")
    ).drop("key", "read_in")


def _check_found(found: pl.DataFrame, verdicts: pl.DataFrame) -> None:
    if len(found) >= LEAST_FOUND * len(verdicts):
        return
    lost = verdicts.join(found, ["corpus", "key"], "anti")["corpus"].value_counts(sort=True)
    worst = ", ".join(f"{corpus} ({count:,})" for corpus, count in lost.head(5).rows())
    raise UsageError(
        f"The data holds the texts of only {len(found):,} of {len(verdicts):,} labels, and "
        f"{LEAST_FOUND:.0%} are needed. Most are missing from {worst}. Delete those sources' "
        "files and run `python -m train fetch` again."
    )
