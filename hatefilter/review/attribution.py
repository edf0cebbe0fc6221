"""Which of a record's fields its score came from, where that is not the comment itself."""

from itertools import accumulate

from hatefilter.records.names import Standing, standing
from hatefilter.review.digest import Details
from hatefilter.review.scanned import is_rule
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.points import SCALE


def fields_behind(records: list[Details], engine: Engine) -> list[str | None]:
    """A rule's match is not known, so then each field is named that it may lie in."""
    by_record = list(map(_texts, records))
    wanted: dict[str, list[str]] = {}
    for record, texts in zip(records, by_record, strict=True):
        reason = record.scanned.reason or HATE
        if len(texts) > 1 and not is_rule(reason) and (reason == HATE or engine.config.harms):
            wanted.setdefault(reason, []).extend(text for _, text in texts)
    steps = {
        (reason, text): float(score) * SCALE
        for reason, texts in wanted.items()
        for text, score in zip(texts, engine.first_score(reason, texts), strict=True)
    }
    return [_field(record, texts, steps) for record, texts in zip(records, by_record, strict=True)]


def _texts(record: Details) -> list[tuple[str, str]]:
    """The main text comes first."""
    starts = accumulate((length + 1 for _, length in record.fields), initial=0)
    texts = [
        (field, record.text[start : start + length])
        for (field, length), start in zip(record.fields, starts, strict=False)
    ]
    return sorted(texts, key=lambda pair: standing(pair[0]))


def _field(
    record: Details, texts: list[tuple[str, str]], steps: dict[tuple[str, str], float]
) -> str | None:
    if not texts:
        return None
    reason, main = record.scanned.reason or HATE, texts[0][0]
    if any((reason, text) not in steps for _, text in texts):
        return " or ".join(dict.fromkeys(field for field, _ in texts))
    # The nearest, not the highest: a file of flags alone no longer shows what was context.
    field, _ = min(texts, key=lambda pair: abs(steps[reason, pair[1]] - record.scanned.urgency))
    return None if field == main and standing(main) <= Standing.NAMED else field
