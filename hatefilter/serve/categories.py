"""OpenAI's categories, from the models' outputs."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from hatefilter.scoring.outputs import HATE
from hatefilter.serve.curves import Curve

# A category needs all of its outputs. With none, it is not scored.
_OUTPUTS: dict[str, tuple[str, ...]] = {
    "harassment": ("insult",),
    "harassment/threatening": ("threat",),
    "hate": (HATE,),
    "hate/threatening": (HATE, "threat"),
    "illicit": (),
    "illicit/violent": (),
    "self-harm": (),
    "self-harm/instructions": (),
    "self-harm/intent": (),
    "sexual": ("sexual",),
    "sexual/minors": (),
    "violence": ("threat",),
    "violence/graphic": (),
}
NAMES = tuple(_OUTPUTS)
# `flagged` must mean that a category is true, so this one takes the flags that have no other.
CATCH_ALL, _WITHOUT_CATEGORY = "harassment", ("toxic", "obscene")


@dataclass(frozen=True)
class Category:
    """Its curves bring its outputs to one threshold, so that its score agrees with its flag."""

    curves: Mapping[str, Curve]
    needs_all: bool

    def score(self, scores: Mapping[str, float]) -> float:
        values = (curve(scores[name]) for name, curve in self.curves.items() if name in scores)
        return min(values) if self.needs_all else max(values)

    def is_among(self, outputs: Container[str]) -> bool:
        """Among those that flag a text, it is true; among those that score it, it has a score."""
        return (all if self.needs_all else any)(output in outputs for output in self.curves)


def categories_of(thresholds: Mapping[str, float], named: Sequence[str]) -> dict[str, Category]:
    """Those whose outputs have thresholds. `named` are the harms of `--flag-on`."""
    categories = {}
    for name, needed in _OUTPUTS.items():
        outputs = [*needed] if thresholds.keys() >= {*needed} else []
        more = [harm for harm in _WITHOUT_CATEGORY if harm in named and name == CATCH_ALL]
        if outputs or more:
            threshold = min(thresholds[output] for output in outputs or more)
            curves = {each: Curve((thresholds[each], threshold)) for each in outputs + more}
            categories[name] = Category(curves, needs_all=not more)
    return categories
