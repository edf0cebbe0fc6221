"""The fields that a scan adds to each record."""

from hatefilter.records.results import Kind, ResultField
from hatefilter.verdicts.options import ScoringOptions

SCORE = ResultField("hate_score", Kind.SCORE)
FLAG = ResultField("hate_flag", Kind.FLAG)
SOURCE = ResultField("hate_source", Kind.TEXT)
SPANS = ResultField("hate_spans", Kind.LIST, omits_null=True)


def result_fields(options: ScoringOptions) -> tuple[ResultField, ...]:
    """In the order in which they are written."""
    return (SCORE, FLAG, *[SOURCE] * options.source, *[SPANS] * options.explain)
