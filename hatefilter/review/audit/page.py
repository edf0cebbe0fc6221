"""The review page for an audit. It holds no score and no flag, which would sway the marks."""

from collections.abc import Sequence
from typing import Any

from hatefilter.review.audit.drawing import Drawn
from hatefilter.review.labels import label_field_for
from hatefilter.review.report import render_page
from hatefilter.review.shortlist import details_at, parent_at, shown_parent
from hatefilter.review.tally import Tally
from hatefilter.review.times import readings


def audit_page(title: str, drawn: Sequence[Drawn], tally: Tally, by: Sequence[str]) -> bytes:
    shown = [field for field in by if not field.startswith(("hate_", "harm_"))]
    rows = [_row(number, each, tally, bool(shown)) for number, each in enumerate(drawn, 1)]
    content = {
        "title": title,
        "by": [{"field": field, "group": at} for at, field in enumerate(shown)],
        "rows": rows,
    }
    return render_page(content, ["audit.js"])


def _row(number: int, drawn: Drawn, tally: Tally, has_groups: bool) -> dict[str, Any]:
    details = details_at(tally, drawn.place)
    moments = readings(details.about.time or "")
    row = {
        # Its own, so that a mark on the same comment as a flag does not show here.
        "key": str(drawn.draw),
        "weight": round(drawn.draw.weight, 4),
        "number": number,
        "parts": [details.text],
        "field": label_field_for(None),
        "isFixed": True,
        **details.about._asdict(),
        "when": str(moments[0]) if len(moments) == 1 else None,
        "groups": has_groups and details.groups,
        "source": details.source,
        "parent": shown_parent(parent_at(tally, drawn.place, details, may_guess=True)),
    }
    return {name: value for name, value in row.items() if value}
