"""The public test sets in `data/eval`. They are for reporting, never for fitting or choosing."""

from pathlib import Path

import polars as pl

from hatefilter.errors import UsageError

ETHOS = "Ethos_Dataset_Binary.csv"
HATECHECK = "hatecheck_test_suite_cases.csv"
IDENTITY_HARMLESS = "identity_harmless.csv"
# 300 hateful and 300 harmless cases, model-written before training.
PLAIN_CASES = Path(__file__).parent.parent / "evaluation" / "plain_cases.csv"
# 200 threats and 200 figures of speech, likewise.
THREATS = PLAIN_CASES.with_name("held_out_threats.csv")


def present(data: Path, name: str) -> Path:
    if not (path := data / name).exists():
        raise UsageError(f"{path}: missing. Get it with `python -m train fetch --data {data}`.")
    return path


def read_ethos(path: Path) -> pl.DataFrame:
    rows = pl.read_csv(path, separator=";", schema_overrides={"isHate": pl.Float64})
    return rows.select(text="comment", label=pl.col("isHate") >= 0.5)


def read_hatecheck(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False).select(
        text="test_case",
        label=pl.col("label_gold") == "hateful",
        function="functionality",
        group="target_ident",
    )


def read_harmless(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False).select("text", label=pl.lit(False))


READERS = {
    ETHOS: read_ethos,
    HATECHECK: read_hatecheck,
    IDENTITY_HARMLESS: read_harmless,
}


def benchmark_texts(data: Path) -> pl.Series:
    """Every text of the sets that are present, so that training can leave them out."""
    paths = [data / "eval" / name for name in READERS]
    found = [READERS[path.name](path)["text"] for path in paths if path.exists()]
    return pl.concat([*(pl.read_csv(path)["text"] for path in (PLAIN_CASES, THREATS)), *found])
