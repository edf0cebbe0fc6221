"""Perspective's attributes, from the models' outputs."""

from collections.abc import Container

from hatefilter.scoring.outputs import HATE
from hatefilter.serve.service import BLOCKED, Reading

SEVERE = "SEVERE_TOXICITY"
_OUTPUTS = {
    "TOXICITY": "toxic",
    SEVERE: "toxic",
    "IDENTITY_ATTACK": HATE,
    "INSULT": "insult",
    "PROFANITY": "obscene",
    "THREAT": "threat",
    "SEXUALLY_EXPLICIT": "sexual",
}
_ALIASES = {"OBSCENE": "PROFANITY"} | {f"{name}_EXPERIMENTAL": name for name in _OUTPUTS}
_ATTACKS = (HATE, "insult", "threat")


def scored_attributes(outputs: Container[str]) -> list[str]:
    """Without the aliases."""
    return [name for name, output in _OUTPUTS.items() if output in outputs]


def canonical(name: str) -> str:
    return _ALIASES.get(name, name)


def is_offered(name: str, outputs: Container[str]) -> bool:
    return _OUTPUTS[canonical(name)] in outputs


def value_of(name: str, reading: Reading) -> float:
    name = canonical(name)
    output = _OUTPUTS[name]
    # Callers know no flags, so a rule's must pass their cut-off on the model's broadest attributes.
    if BLOCKED in reading.reasons and output == ("toxic" if "toxic" in reading.curved else HATE):
        return 1.0
    if name == SEVERE:
        # There is no label for it. Severe is both toxic and an attack, so swearing counts less.
        attack = max(reading.curved.get(each, 0) for each in _ATTACKS)
        return round(reading.curved[output] * attack, 4)
    return reading.curved[output]
