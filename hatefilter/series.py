"""Python's strings as a polars column."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_SURROGATE = re.compile("[\ud800-\udfff]")


def series_of(texts: "Sequence[str | None] | pl.Series") -> "pl.Series":
    """UTF-8 cannot hold half an emoji, which JSON can."""
    import polars as pl  # `--help` should not wait for it

    try:
        return pl.Series(texts, dtype=pl.String)
    except (UnicodeEncodeError, TypeError):
        whole = [text and _SURROGATE.sub("\ufffd", text) for text in texts]
        return pl.Series(whole, dtype=pl.String)
