"""The review page: one HTML file that needs nothing from outside."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib import resources
from itertools import islice
from string import Template
from typing import Any

from hatefilter.review.figures import Table
from hatefilter.review.shortlist import MOST_CHARACTERS, MOST_EXPLAINED, for_page, shortlist
from hatefilter.review.tally import Tally
from hatefilter.scoring.bundle import Bundle, Config
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import STEPS

SHOWN_VALUES = 25
SCRIPTS = ("shared.js", "marks.js", "figures.js", "cards.js", "queue.js")


def queue_content(
    tally: Tally, top: int, choice: ModelChoice, bundle: Bundle, scanned_with: ScoringOptions
) -> dict[str, Any]:
    """`scanned_with` is what the user told of the scan. The rest is worked out from its flags."""
    config = bundle.config

    def load_engine(harms: bool) -> Engine:
        explaining = ScoringOptions(exact=True, harms=harms and bool(config.harms))
        return choice.load(bundle, explaining.settled(config)).engine

    threshold = _threshold_of_scan(tally, config, scanned_with.recheck)
    ceiling = config.gate_ceiling
    return {
        "threshold": threshold,
        # Lower scores may be the gate's, which a scan with so low a threshold would replace.
        "lowestThreshold": min(threshold, 0 if ceiling is None else round(ceiling * STEPS) + 1),
        # For each score: its records, and of those the flags for hate, the other flags,
        # and the unflagged that are decided.
        "histogram": list(
            zip(
                *tally.select(
                    "step, count(*), sum(reason IS ?), sum(reason NOT NULL AND reason != ?), "
                    "sum(reason IS NULL AND is_right NOT NULL) FROM records GROUP BY 1",
                    HATE,
                    HATE,
                ),
                strict=True,
            )
        ),
        "limits": {"rows": top, "characters": MOST_CHARACTERS, "explained": MOST_EXPLAINED},
        "rows": for_page(
            shortlist(tally, threshold, top), load_engine, scanned_with.harm_thresholds
        ),
    }


def render_report(
    title: str, figures: dict[str, Any], by: Sequence[str], queue: dict[str, Any]
) -> bytes:
    content = {
        **figures,
        **queue,
        "title": title,
        # Lists keep their order in JavaScript, where an object would sort names that are numbers.
        "by": [
            {
                "field": field,
                "group": by.index(field) if field in by else None,
                "rows": _rows(table, SHOWN_VALUES),
                "values": figures["values"][field],
            }
            for field, table in figures["by"].items()
        ],
        "days": _rows(figures["days"]),
        "languages": _rows(figures["languages"]),
        "reasons": list(figures["reasons"].items()),
        "targets": list(figures["targets"].items()),
    }
    page = resources.files("hatefilter.review") / "page"
    style, frame, *scripts = (
        (page / name).read_text("utf-8") for name in ("page.css", "page.html", *SCRIPTS)
    )
    script = "".join(scripts)
    return (
        Template(frame)
        .substitute(
            style=style,
            script=script,
            style_hash=_hash(style),
            script_hash=_hash(script),
            # With no "<" left, no comment can end the element that holds the data.
            content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
        )
        .encode()
    )


def _rows(table: Table, most: int | None = None) -> list[tuple[str, int, int]]:
    return [(name, each["flagged"], each["records"]) for name, each in islice(table.items(), most)]


def _threshold_of_scan(tally: Tally, config: Config, recheck: bool) -> int:
    """Scanned files do not name it: take the mode that fits their flags, or the lowest flag."""
    steps = [
        round(config.threshold(mode, rechecked) * STEPS)
        for rechecked in (recheck, True)
        for mode in ("balanced", "strict", "sensitive")
    ]
    lowest: int = tally.one(
        "ifnull(min(step), ?) FROM records WHERE reason = ? AND step >= 0", STEPS, HATE
    )
    # What went unflagged above the lowest flag was let through by an allow rule.
    highest = tally.one(
        "ifnull(max(step), -1) FROM records WHERE reason IS NULL AND step < ?", lowest
    )
    return next((step for step in steps if highest < step <= lowest), lowest)


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
