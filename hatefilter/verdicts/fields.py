"""The fields that a scan adds to each record."""

from hatefilter.records.results import Kind, ResultField
from hatefilter.scoring.outputs import HARMS
from hatefilter.verdicts.options import ScoringOptions

SCORE = ResultField("hate_score", Kind.SCORE)
FLAG = ResultField("hate_flag", Kind.FLAG)
REASON = ResultField("hate_reason", Kind.TEXT)
TARGET = ResultField("hate_target", Kind.LIST)
HARM_SCORES = {harm: ResultField(f"harm_{harm}", Kind.SCORE) for harm in HARMS}
LANGUAGE = ResultField("hate_language", Kind.TEXT)
SOURCE = ResultField("hate_source", Kind.TEXT)
SPANS = ResultField("hate_spans", Kind.LIST, omits_null=True)

# A rescan drops these even where it writes no new ones, since they could contradict its flag.
OUTDATED_BY_A_RESCAN = (REASON, TARGET, *HARM_SCORES.values(), LANGUAGE)


def result_fields(options: ScoringOptions) -> tuple[ResultField, ...]:
    """In the order in which they are written."""
    return (
        SCORE,
        FLAG,
        *[REASON] * bool(options.flag_on),
        *[TARGET] * options.target,
        *(HARM_SCORES[harm] for harm in options.scored_harms),
        *[LANGUAGE] * options.language,
        *[SOURCE] * options.source,
        *[SPANS] * options.explain,
    )
