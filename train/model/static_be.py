"""Static BERT embeddings: a token's row is the mean of BERT's outputs for it in context."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from hatefilter.text.spoken import name_emoji
from hatefilter.text.vocabulary import CONTINUATION, NUMBER, OTHER, PAD, Vocabulary
from train.model.batching import length_batches, pad
from train.model.precision import DEVICE, mixed_precision
from train.progress import track

BATCH_SIZE = 32
CONTEXT_TOKENS = 24
_READ_AS = {PAD: "[PAD]", OTHER: "[UNK]", NUMBER: "100"}


def choose_contexts(sentences: Sequence[list[int]], tokens: int, cap: int) -> list[list[int]]:
    """Few short stretches of text that show each token `cap` times, where it occurs so often.

    Stretches that are richest in tokens still wanted go first. Common tokens pass the cap on
    the way, and all their occurrences in the chosen stretches count.
    """
    remaining = [
        sentence[start:end]
        for sentence in sentences
        for start, end in _even_cuts(len(sentence), CONTEXT_TOKENS)
    ]
    wanted = [cap] * tokens
    chosen = []
    for richness in (0.5, 0.3, 0.2, 0.15, 0.1, 0.07, 0.0):
        passed_over = []
        for stretch in remaining:
            useful = {token for token in stretch if wanted[token]}
            if len(useful) > richness * max(len(stretch), CONTEXT_TOKENS / 2):
                chosen.append(stretch)
                for token in useful:
                    wanted[token] -= 1
            elif useful:
                passed_over.append(stretch)
        remaining = passed_over
    return chosen


def _even_cuts(length: int, longest: int) -> list[tuple[int, int]]:
    parts = -(-length // longest)
    return [(length * part // parts, length * (part + 1) // parts) for part in range(parts)]


class Bert:
    def __init__(self, name: str, revision: str = "main") -> None:
        self.device = DEVICE
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name, revision=revision)
        self.model: Any = AutoModel.from_pretrained(name, revision=revision).to(self.device).eval()

    def static_embeddings(
        self, vocabulary: Vocabulary, contexts: Sequence[list[int]]
    ) -> NDArray[np.float32]:
        """One row per token. The few tokens that no context holds get the mean row."""
        spellings = [self._spell(token) for token in vocabulary.tokens]
        # A token always has the same pieces, so the mean over all of its pieces' vectors is
        # the mean over occurrences of each occurrence's mean.
        owned = [[(token, spellings[token]) for token in context] for context in contexts]
        sums, counts = self._sum_by_owner(owned, len(spellings))
        table = sums / counts.clamp(min=1)[:, None]
        counts[0] = 0
        table[counts == 0] = table[counts > 0].mean(0)
        table[0] = 0
        return np.asarray(table)

    def occurrences(
        self, vocabulary: Vocabulary, sentences: Sequence[list[int]]
    ) -> NDArray[np.float32]:
        """A vector for each token of each sentence, in order: the mean of its pieces' vectors."""
        spellings = [self._spell(token) for token in vocabulary.tokens]
        places = count(1)
        owned = [[(next(places), spellings[token]) for token in tokens] for tokens in sentences]
        sums, counts = self._sum_by_owner(owned, next(places))
        return np.asarray(sums / counts.clamp(min=1)[:, None])[1:]

    def _sum_by_owner(
        self, sentences: Sequence[list[tuple[int, list[int]]]], owner_count: int
    ) -> tuple[Any, Any]:
        """Each word is an owner's number and its pieces. Owner 0 collects padding and markers."""
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        inputs, owners = [], []
        for sentence in sentences:
            pieces = [(piece, owner) for owner, spelling in sentence for piece in spelling]
            for start, end in _even_cuts(
                len(pieces), self.model.config.max_position_embeddings - 2
            ):
                inputs.append([first, *(piece for piece, _ in pieces[start:end]), last])
                owners.append([0, *(owner for _, owner in pieces[start:end]), 0])

        sums = torch.zeros(owner_count, self.model.config.hidden_size)
        counts = torch.zeros(owner_count)
        for batch in track(length_batches(inputs, BATCH_SIZE), "Static BERT embeddings"):
            ids = torch.from_numpy(pad(inputs, batch)).long().to(self.device)
            with torch.no_grad(), mixed_precision():
                vectors = self.model(input_ids=ids, attention_mask=ids != 0).last_hidden_state
            rows = torch.from_numpy(pad(owners, batch)).long().flatten()
            sums.index_add_(0, rows, vectors.flatten(0, 1).float().cpu())
            counts += torch.bincount(rows, minlength=len(counts))
        return sums, counts

    def _spell(self, token: str) -> list[int]:
        """The token as ids of BERT's own pieces."""
        if CONTINUATION in token:
            return [self.tokenizer.convert_tokens_to_ids(token.removesuffix(CONTINUATION))]
        text = _READ_AS.get(token) or name_emoji(token)
        return list(self.tokenizer.encode(text, add_special_tokens=False))
