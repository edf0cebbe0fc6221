"""Rewrite reference_scores.json for a new bundled model."""

import json
from pathlib import Path

from helpers import model_scores

from hatefilter import Scorer

PATH = Path(__file__).parent / "data" / "reference_scores.json"

if __name__ == "__main__":
    scorer = Scorer(device="cpu")
    cases = json.loads(PATH.read_text())["cases"]
    texts = [case["text"] * case.get("times", 1) for case in cases]
    for name in ("gated", "exact"):
        for case, score in zip(cases, model_scores(None, texts, name == "exact"), strict=True):
            case[name] = round(float(score), 6)
    reference = {"model": scorer.model_id, "thresholds": scorer.thresholds, "cases": cases}
    PATH.write_text(json.dumps(reference, indent=1) + "\n")
