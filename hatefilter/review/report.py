"""The review page: one HTML file that needs nothing from outside."""

import base64
import hashlib
import itertools
import json
from importlib import resources
from string import Template
from typing import Any

import numpy as np

from hatefilter.review.digest import SHOWN_CHARACTERS, Digest
from hatefilter.review.shortlist import Row
from hatefilter.scoring.bundle import Config
from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.decide import reaches
from hatefilter.verdicts.options import ScoringOptions
from hatefilter.verdicts.steps import STEPS


def render_report(
    digest: Digest, engine: Engine, title: str, by: str | None, scanned_with: ScoringOptions
) -> bytes:
    """`scanned_with` is what the user told of the scan. The rest is worked out from its flags."""
    rows = digest.shortlist.rows()
    groups, group_count = digest.groups()
    used = np.flatnonzero(digest.histogram)
    threshold = _threshold_of_scan(digest, engine.config, scanned_with.recheck)
    harm_thresholds = {
        harm: step / STEPS for harm, step in digest.lowest_flagged.items()
    } | scanned_with.harm_thresholds
    ceiling = engine.config.gate_ceiling
    content = {
        "title": title,
        "read": digest.read,
        "flagged": digest.reasons.total(),
        "steps": used.tolist(),
        "counts": digest.histogram[used].tolist(),
        "harmCounts": digest.harm_histogram[used].tolist() if digest.harm_histogram.any() else [],
        "threshold": threshold,
        # Lower scores may be the gate's, which a scan with so low a threshold would replace.
        "lowestThreshold": min(threshold, 0 if ceiling is None else round(ceiling * STEPS) + 1),
        "by": by,
        "groups": groups,
        "groupCount": group_count,
        "reasons": digest.reasons.most_common(),
        "targets": digest.targets.most_common(),
        "languages": [
            (language, count, digest.flags_by_language[language])
            for language, count in digest.languages.most_common()
        ],
        "rows": [
            _shown(row, spans) | _verdict(row, harm_thresholds)
            for row, spans in zip(rows, _explain(rows, engine), strict=True)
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


def _threshold_of_scan(digest: Digest, config: Config, recheck: bool) -> int:
    """Scanned files do not name it: take the mode that fits their flags, or the lowest flag."""
    steps = [
        round(config.threshold(mode, rechecked) * STEPS)
        for rechecked in (recheck, True)
        for mode in ("balanced", "strict", "sensitive")
    ]
    lowest = digest.lowest_flagged.get(HATE, STEPS)
    return next((step for step in steps if digest.highest_without_hate < step <= lowest), lowest)


def _explain(rows: list[Row], engine: Engine) -> list[list[Span]]:
    """Each by its reason. A bundle without harms leaves the rows that they flagged unmarked."""
    spans: dict[int, list[Span]] = {}
    for reason in {row.scanned.reason or HATE for row in rows}:
        if reason == HATE or engine.config.harms:
            places = [at for at, row in enumerate(rows) if (row.scanned.reason or HATE) == reason]
            spans |= zip(
                places, engine.explain([rows[at].text for at in places], reason), strict=True
            )
    return [spans.get(at, []) for at in range(len(rows))]


def _verdict(row: Row, harm_thresholds: dict[str, float]) -> dict[str, Any]:
    """`hasHarm` also marks hate that a harm would flag, which the slider must not hide either."""
    scanned = row.scanned
    has_harm = scanned.reason not in (None, HATE) or any(
        reaches(np.array(step), harm_thresholds[harm])
        for harm, step in scanned.harm_steps.items()
        if harm in harm_thresholds
    )
    return {
        "hateStep": scanned.step,
        "reason": scanned.reason,
        "hasHarm": has_harm,
        "targets": scanned.targets,
        "language": scanned.language,
    }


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
