"""BERT, fine-tuned whole. The paper gives no recipe, so this is the customary one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from train.model.batching import length_batches, pad
from train.progress import track
from train.study.checkpoints import BATCH_SIZE, Scores
from train.study.comments import Rows

EPOCHS = 3
LEARNING_RATE = 2e-5
MOST_TOKENS = 128


class BertLearner:
    def __init__(self, name: str, texts: list[str], labels: NDArray[np.bool_]) -> None:
        self._name = name
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        encoded = AutoTokenizer.from_pretrained(name)(
            texts, truncation=True, max_length=MOST_TOKENS
        )
        self._sequences: list[list[int]] = encoded["input_ids"]
        self._targets = torch.tensor(labels, dtype=torch.float32)
        self._model: Any = None

    def epochs(self, rows: Rows, seed: int) -> Iterator[int]:
        torch.manual_seed(seed)
        shuffle = np.random.default_rng(seed)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            self._name, num_labels=1
        ).to(self._device)
        optimiser = torch.optim.AdamW(self._model.parameters(), LEARNING_RATE, fused=True)
        sequences = [self._sequences[row] for row in rows]
        for epoch in range(1, EPOCHS + 1):
            self._model.train()
            for batch in track(length_batches(sequences, BATCH_SIZE, shuffle), f"Epoch {epoch}"):
                torch.nn.functional.binary_cross_entropy_with_logits(
                    self._logits(rows[batch]), self._targets[rows[batch]]
                ).backward()
                torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
                optimiser.step()
                optimiser.zero_grad()
            yield epoch

    def score(self, rows: Rows) -> Scores:
        self._model.eval()
        scores = np.zeros(len(rows), np.float32)
        # Small batches, since a hundred rows of all lengths would be mostly padding.
        with torch.inference_mode():
            for batch in length_batches([self._sequences[row] for row in rows], BATCH_SIZE // 4):
                scores[batch] = self._logits(rows[batch]).sigmoid().numpy()
        return scores

    def weights(self) -> Any:
        return {name: value.clone() for name, value in self._model.state_dict().items()}

    def restore(self, weights: Any) -> None:
        self._model.load_state_dict(weights)

    def _logits(self, rows: Rows) -> Any:
        ids = torch.from_numpy(pad(self._sequences, rows)).long().to(self._device)
        return self._model(input_ids=ids, attention_mask=ids != 0).logits[:, 0].cpu()
