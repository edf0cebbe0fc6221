"""The fields that a scan adds to each record."""

SCORE, FLAG, SOURCE, SPANS = ALL_RESULT_FIELDS = (
    "hate_score",
    "hate_flag",
    "hate_source",
    "hate_spans",
)
