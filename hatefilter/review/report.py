"""The review page: one HTML file that needs nothing from outside."""

import base64
import hashlib
import itertools
import json
from importlib import resources
from string import Template
from typing import Any

import numpy as np

from hatefilter.review.digest import SHOWN_CHARACTERS, Digest, Row
from hatefilter.scoring.bundle import Config
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.verdicts.steps import STEPS


def render_report(digest: Digest, engine: Engine, title: str, by: str | None) -> bytes:
    rows = digest.rows()
    groups, group_count = digest.groups()
    used = np.flatnonzero(digest.histogram)
    threshold = _threshold_of_scan(digest, engine.config)
    ceiling = engine.config.gate_ceiling
    content = {
        "title": title,
        "read": digest.read,
        "flagged": digest.flagged,
        "steps": used.tolist(),
        "counts": digest.histogram[used].tolist(),
        "threshold": threshold,
        # Lower scores may be the gate's, which a scan with so low a threshold would replace.
        "lowestThreshold": min(threshold, 0 if ceiling is None else round(ceiling * STEPS) + 1),
        "by": by,
        "groups": groups,
        "groupCount": group_count,
        "rows": [
            _shown(row, spans)
            for row, spans in zip(rows, engine.explain([row.text for row in rows]), strict=True)
        ],
    }
    page = resources.files("hatefilter.review") / "page"
    style, script, frame = (
        (page / name).read_text("utf-8") for name in ("page.css", "page.js", "page.html")
    )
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


def _threshold_of_scan(digest: Digest, config: Config) -> int:
    """Scanned files do not name it: take the mode that fits their flags, or the lowest flag."""
    steps = [round(config.threshold(mode) * STEPS) for mode in ("balanced", "strict", "sensitive")]
    fitting = (step for step in steps if digest.highest_clean < step <= digest.lowest_flagged)
    return next(fitting, min(digest.lowest_flagged, STEPS))


def _shown(row: Row, spans: list[Span]) -> dict[str, Any]:
    """`parts` alternate between plain and highlighted text, so the page needs no offsets."""
    centre = max(spans, key=lambda span: span.weight).start if spans else 0
    first = max(0, min(centre - SHOWN_CHARACTERS // 2, len(row.text) - SHOWN_CHARACTERS))
    last = first + SHOWN_CHARACTERS
    inside = [span for span in spans if first <= span.start and span.end <= last]
    cuts = [first, *(edge for span in inside for edge in (span.start, span.end)), last]
    return {
        "step": row.step,
        "source": row.source,
        "group": row.group,
        "parts": [row.text[start:end] for start, end in itertools.pairwise(cuts)],
        "isCut": len(row.text) > SHOWN_CHARACTERS,
    }


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
