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
from hatefilter.review.scans import Scans
from hatefilter.review.shortlist import MOST_CHARACTERS, MOST_EXPLAINED, for_page, shortlist
from hatefilter.review.tally import Tally
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.points import SCALE

SHOWN_VALUES = 25
SCRIPTS = ("shared.js", "marks.js", "search.js", "cards.js", "queue.js", "keys.js")


def queue_content(
    tally: Tally,
    top: int,
    choice: ModelChoice,
    bundle: Bundle,
    scanned_with: ScoringOptions,
    scans: Scans,
) -> dict[str, Any]:
    """`scanned_with` is what the user told of the scan. The rest is worked out from its flags."""
    config = bundle.config

    def load_engine(harms: bool) -> Engine:
        explaining = ScoringOptions(
            exact=True,
            harms=harms and bool(config.harms),
            multilingual=True,
        )
        return choice.load(bundle, explaining.settled(config), choice.threads).engine

    threshold, is_guess = scans.threshold(
        [
            round(config.threshold(mode, rechecked) * SCALE)
            for rechecked in (scanned_with.recheck, True)
            for mode in ("balanced", "strict", "sensitive")
        ]
    )
    ceiling = config.gate_ceiling
    return {
        "threshold": threshold,
        "isGuess": is_guess,
        # Lower scores may be the gate's, which a scan with so low a threshold would replace.
        "lowestThreshold": min(threshold, 0 if ceiling is None else round(ceiling * SCALE) + 1),
        "histogram": {
            "records": _by_points(tally, "records"),
            "hateFlags": _by_points(tally, "records WHERE reason = ?", HATE),
            "otherFlags": _by_points(tally, "records WHERE reason != ?", HATE),
            "waitingMisses": _by_points(
                tally, "wordings WHERE reason IS NULL AND is_right IS NULL"
            ),
        },
        "waitingFlags": tally.one("count(reason) FROM wordings WHERE is_right IS NULL"),
        "limits": {"rows": top, "characters": MOST_CHARACTERS, "explained": MOST_EXPLAINED},
        "rows": for_page(shortlist(tally, top), load_engine, scanned_with.harm_thresholds),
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
        "reasons": [(name, {"flagged": n}) for name, n in figures["reasons"].items()],
        "targets": [(name, {"flagged": n}) for name, n in figures["targets"].items()],
    }
    return render_page(content, ["figures.js", "prevalence.js"])


def render_page(content: dict[str, Any], own_scripts: Sequence[str]) -> bytes:
    """The page of flags and that of an audit each bring what start.js and the cards ask of them."""
    # Tells this page from tomorrow's of the same name, which must not open with today's filters.
    content["stamp"] = _hash(json.dumps(content))
    page = resources.files("hatefilter.review") / "page"
    style, frame, *scripts = (
        (page / name).read_text("utf-8")
        for name in ("page.css", "page.html", *SCRIPTS, *own_scripts, "start.js")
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


def _rows(table: Table, most: int | None = None) -> list[tuple[str, dict[str, int]]]:
    return list(islice(table.items(), most))


def _by_points(tally: Tally, among: str, *values: object) -> list[tuple[int, int]]:
    return tally.select(f"points, count(*) FROM {among} GROUP BY 1", *values)


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
