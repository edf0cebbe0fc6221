"""The records that the review page lists, as the page takes them."""

import itertools
from collections.abc import Callable
from itertools import accumulate
from typing import Any, NamedTuple

import msgspec

from hatefilter.formats.json.raw import parse
from hatefilter.records.names import Standing, standing
from hatefilter.review.indexing import Details
from hatefilter.review.labels import label_field_for
from hatefilter.review.parents import Quote
from hatefilter.review.scanned import is_rule
from hatefilter.review.tally import Tally, Waiting
from hatefilter.review.times import readings
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.scoring.outputs import HARMS, HATE
from hatefilter.verdicts.points import SCALE, UNSCORED

# Of one comment; a longer one is cut around its weightiest word.
SHOWN_CHARACTERS = 10_000
# Of all that one page holds.
MOST_CHARACTERS = 20_000_000
# Explaining takes a score for each word, so only the head of the queue gets it.
MOST_EXPLAINED, MOST_EXPLAINED_BY_TRANSFORMER = 1000, 100
NAMED_COPIES = 3


class Card(NamedTuple):
    waiting: Waiting
    details: Details
    other_sources: list[str]
    parent: Quote | None
    other_wordings: list[Quote]


def shortlist(tally: Tally, most: int) -> list[Card]:
    """In the order in which they deserve the room."""
    # In a file of flags alone, the record above a reply is seldom its parent.
    is_unsifted = bool(tally.select("1 FROM records WHERE reason IS NULL LIMIT 1"))
    rows, characters = [], 0
    for waiting in tally.queue(most):
        details = details_at(tally, waiting.place)
        parent = parent_at(tally, waiting.place, details, is_unsifted)
        places = tally.other_wordings(waiting.place, NAMED_COPIES)
        wordings = [tally.quotes.at(place) or Quote("", None) for place in places]
        quoted = sum(len(quote.text) for quote in (parent, *wordings) if quote)
        if (characters := characters + len(details.text) + quoted) > MOST_CHARACTERS:
            break
        others = [details_at(tally, place).source for place in waiting.other_places[:NAMED_COPIES]]
        rows.append(Card(waiting, details, others, parent, wordings))
    return rows


def details_at(tally: Tally, place: int) -> Details:
    return msgspec.convert(parse(tally.details(place)), Details)


def shown_parent(parent: Quote | None) -> dict[str, Any] | None:
    return parent and {"text": parent.text, "author": parent.author, "isGuess": parent.is_guess}


def parent_at(tally: Tally, place: int, details: Details, may_guess: bool) -> Quote | None:
    if not (thread := details.thread):
        return None
    name, quote = thread.parent
    if quote:
        return quote
    if name:
        return tally.quotes.named(name, place, thread.source, thread.whereabouts)
    above = tally.quotes.at(thread.follows) if thread.follows and may_guess else None
    return above and above._replace(is_guess=True)


def for_page(
    rows: list[Card], load_engine: Callable[[bool], Engine], given_thresholds: dict[str, float]
) -> list[dict[str, Any]]:
    """Flags, then near misses, each from the highest score down. What is empty is left out."""
    harm_points: dict[str, int] = {}
    for scanned in (row.details.scanned for row in rows):
        if scanned.reason in scanned.harm_points:
            reason = str(scanned.reason)
            harm_points[reason] = min(harm_points.get(reason, SCALE), scanned.urgency)
    harm_points |= {harm: round(each * SCALE) for harm, each in given_thresholds.items()}
    engine = load_engine(any(row.details.scanned.reason in HARMS for row in rows))
    spans, fields = _explain(rows, engine), fields_behind([row.details for row in rows], engine)
    field_at = {row.waiting.place: field for row, field in zip(rows, fields, strict=True)}
    shown = (
        _shown(row, spans.get(row.waiting.place, []), harm_points)
        | {"textField": field_at[row.waiting.place]}
        for row in sorted(rows, key=_order)
    )
    return [{name: value for name, value in row.items() if value or value == 0} for row in shown]


def _order(row: Card) -> tuple[bool, int, int]:
    scanned = row.details.scanned
    return scanned.reason is None, -scanned.urgency, row.waiting.place


def _explain(rows: list[Card], engine: Engine) -> dict[int, list[Span]]:
    """Each by its reason. A bundle without harms leaves the rows that they flagged unmarked."""
    texts: dict[str, dict[int, str]] = {}
    for at, (waiting, details, *_) in enumerate(rows):
        reason = details.scanned.reason or HATE
        if not is_rule(reason) and (at < MOST_EXPLAINED or len(details.text) > SHOWN_CHARACTERS):
            texts.setdefault(reason, {})[waiting.place] = details.text
    spans: dict[int, list[Span]] = {}
    for reason, by_place in texts.items():
        if reason == HATE or engine.config.harms:
            found = engine.explain(list(by_place.values()), reason, MOST_EXPLAINED_BY_TRANSFORMER)
            spans |= zip(by_place, found, strict=True)
    return spans


def _shown(row: Card, spans: list[Span], harm_points: dict[str, int]) -> dict[str, Any]:
    waiting, details, other_sources, parent, other_wordings = row
    scanned, known = details.scanned, details.about
    moments = readings(known.time or "")
    # Hate that a harm would flag too must not vanish under the slider either.
    has_harm = any(
        points >= harm_points.get(harm, SCALE + 1) for harm, points in scanned.harm_points.items()
    )
    return {
        "key": waiting.name,
        "parts": _parts(details.text, spans),
        "isCut": len(details.text) > SHOWN_CHARACTERS or None,
        "points": scanned.points,
        "harmPoints": scanned.harm_points.get(scanned.reason or HATE),
        "reason": scanned.reason,
        "isFixed": scanned.reason not in (None, HATE)
        or has_harm
        or scanned.points == UNSCORED
        or None,
        "field": label_field_for(scanned.reason),
        "targets": scanned.targets,
        "language": scanned.language,
        **known._asdict(),
        "day": waiting.day,
        "when": next((str(each) for each in moments if each.day == waiting.day), None),
        "groups": details.groups,
        "source": details.source,
        "place": details.place,
        "copies": other_sources,
        "parent": shown_parent(parent),
        "edits": [{"text": each.text, "source": each.source} for each in other_wordings],
    }


def _parts(text: str, spans: list[Span]) -> list[str]:
    """Plain and highlighted text by turns, so that the page needs no offsets."""
    centre = max(spans, key=lambda span: span.weight).start if spans else 0
    first = max(0, min(centre - SHOWN_CHARACTERS // 2, len(text) - SHOWN_CHARACTERS))
    last = first + SHOWN_CHARACTERS
    inside = [span for span in spans if first <= span.start and span.end <= last]
    cuts = [first, *(edge for span in inside for edge in (span.start, span.end)), last]
    return [text[start:end] for start, end in itertools.pairwise(cuts)]


def fields_behind(records: list[Details], engine: Engine) -> list[str | None]:
    """A rule's match is not known, so then each field is named that it may lie in."""
    by_record = list(map(_texts, records))
    wanted: dict[str, list[str]] = {}
    for record, texts in zip(records, by_record, strict=True):
        reason = record.scanned.reason or HATE
        if len(texts) > 1 and not is_rule(reason) and (reason == HATE or engine.config.harms):
            wanted.setdefault(reason, []).extend(text for _, text in texts)
    points = {
        (reason, text): float(score) * SCALE
        for reason, texts in wanted.items()
        for text, score in zip(texts, engine.unchecked_score(reason, texts), strict=True)
    }
    return [_field(record, texts, points) for record, texts in zip(records, by_record, strict=True)]


def _texts(record: Details) -> list[tuple[str, str]]:
    """The main text comes first."""
    starts = accumulate((length + 1 for _, length in record.fields), initial=0)
    texts = [
        (field, record.text[start : start + length])
        for (field, length), start in zip(record.fields, starts, strict=False)
    ]
    return sorted(texts, key=lambda pair: standing(pair[0]))


def _field(
    record: Details, texts: list[tuple[str, str]], points: dict[tuple[str, str], float]
) -> str | None:
    if not texts:
        return None
    reason, main = record.scanned.reason or HATE, texts[0][0]
    if any((reason, text) not in points for _, text in texts):
        return " or ".join(dict.fromkeys(field for field, _ in texts))
    # The nearest, not the highest: a file of flags alone no longer shows what was context.
    field, _ = min(texts, key=lambda pair: abs(points[reason, pair[1]] - record.scanned.urgency))
    return None if field == main and standing(main) <= Standing.NAMED else field
