"""Cut the teacher's tokenizer down to the tokens that comments use."""

import json
from collections import Counter
from typing import Any

from tokenizers import Tokenizer

OVERLAP_SHARE = 1 / 3


def cut_tokenizer(
    whole: Tokenizer, texts: list[str], size: int, max_tokens: int
) -> tuple[bytes, list[int]]:
    """A tokenizer of about `size` tokens as JSON, and the old ids of its tokens.

    Only byte-pair tokenizers are cut: they can spell any dropped token from shorter ones.
    """
    whole = Tokenizer.from_str(whole.to_str())
    whole.no_padding()
    whole.enable_truncation(max_tokens, stride=int(OVERLAP_SHARE * max_tokens))
    spec = json.loads(whole.to_str())
    model = spec["model"]
    if model["type"] != "BPE":
        return json.dumps(spec).encode(), list(range(whole.get_vocab_size()))

    counts = Counter(token for each in whole.encode_batch_fast(texts) for token in each.ids)
    vocabulary: dict[str, int] = model["vocab"]
    # Special tokens keep their ids, which the template for a text holds.
    last_special = max(whole.encode("").ids)
    kept = {token for token, old in vocabulary.items() if len(token) == 1 or old <= last_special}
    parts = {left + right: (left, right) for left, right in reversed(model["merges"])}

    def keep(token: str) -> None:
        if token not in kept:
            kept.add(token)
            for part in parts.get(token, ()):
                keep(part)

    for token in sorted(vocabulary, key=lambda token: -counts[vocabulary[token]]):
        if len(kept) < size and counts[vocabulary[token]]:
            keep(token)
    tokens = sorted(kept, key=vocabulary.__getitem__)
    model["vocab"] = {token: new for new, token in enumerate(tokens)}
    model["merges"] = [pair for pair in model["merges"] if {*pair, "".join(pair)} <= kept]
    # Without these, a comment that holds "</s>" gets no special token for it.
    spec["added_tokens"] = []
    return _compact(spec), [vocabulary[token] for token in tokens]


def _compact(spec: dict[str, Any]) -> bytes:
    return json.dumps(spec, ensure_ascii=False, separators=(",", ":")).encode()
