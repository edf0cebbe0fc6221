"""What the models tell, in the order of their outputs."""

HATE = "hate"
HARMS = ("toxic", "insult", "threat", "obscene", "sexual")
GROUPS = ("race", "religion", "origin", "gender", "sexuality", "disability")

HARMS_NETWORK_OUTPUTS = (*HARMS, *GROUPS)
TRANSFORMER_OUTPUTS = (HATE, *HARMS, *GROUPS)
