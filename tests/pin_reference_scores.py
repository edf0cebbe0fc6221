"""Rewrite reference_scores.json for a new bundled model."""

import json
from pathlib import Path

from hatefilter import Scorer

PATH = Path(__file__).parent / "data" / "reference_scores.json"

if __name__ == "__main__":
    gated, exact = Scorer(device="cpu"), Scorer(device="cpu", exact=True)
    cases = json.loads(PATH.read_text())["cases"]
    for case in cases:
        text = [case["text"] * case.get("times", 1)]
        case |= {"gated": gated.score(text)[0].round(6), "exact": exact.score(text)[0].round(6)}
    reference = {"model": gated.model_id, "thresholds": gated.thresholds, "cases": cases}
    PATH.write_text(json.dumps(reference, indent=1) + "\n")
