"""Text to token ids: the one normaliser and tokenizer behind training and scanning."""

from typing import Literal

# A bundle names the version that it was trained with. Any change to the ids that a text gets
# needs a new version, with the old behaviour kept for older bundles.
NORMALISER_VERSION = 3

Cleaning = Literal["standard", "paper"]
