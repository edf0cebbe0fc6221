"""The fields that a scan adds to each record."""

from functools import cache
from itertools import compress, product

from hatefilter.records.results import Kind, ResultField
from hatefilter.scoring.outputs import HARMS
from hatefilter.verdicts.options import ScoringOptions

PREFIXES = ("hate_", "harm_")  # of all their names
SCORE = ResultField("hate_score", Kind.SCORE)
FLAG = ResultField("hate_flag", Kind.FLAG)
REASON = ResultField("hate_reason", Kind.TEXT)
TARGET = ResultField("hate_target", Kind.LIST)
HARM_SCORES = {harm: ResultField(f"harm_{harm}", Kind.SCORE) for harm in HARMS}
LANGUAGE = ResultField("hate_language", Kind.TEXT)
SOURCE = ResultField("hate_source", Kind.TEXT)
SPANS = ResultField("hate_spans", Kind.LIST, omits_null=True)


def result_fields(options: ScoringOptions) -> tuple[ResultField, ...]:
    """In the order in which they are written."""
    return (
        SCORE,
        FLAG,
        *[REASON] * options.gives_reasons,
        *[TARGET] * options.target,
        *(HARM_SCORES[harm] for harm in options.scored_harms),
        *[LANGUAGE] * options.language,
        *[SOURCE] * options.source,
        *[SPANS] * options.explain,
    )


@cache
def outdated_by_a_rescan() -> frozenset[tuple[str, ...]]:
    """Every run of names that a scan can write before the source and the spans, which stay.

    A rescan drops such a run even where it writes less, since that could contradict its flag.
    """
    choices = (
        ScoringOptions(
            harms=harms,
            target=target,
            language=language,
            has_rules_file=rules,
            flag_on=tuple((harm, None) for harm in compress(HARMS, flagging)),
        )
        for harms, target, language, rules, *flagging in product(
            (False, True), repeat=4 + len(HARMS)
        )
    )
    return frozenset(tuple(field.name for field in result_fields(each)) for each in choices)
