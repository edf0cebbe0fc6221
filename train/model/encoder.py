"""Fine-tune a pretrained transformer, as the teacher or for the recheck."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel

from hatefilter.scoring.outputs import GROUPS, HARMS
from hatefilter.streams.atomic import atomic_file
from hatefilter.text.normalise import normalise
from hatefilter.text.spoken import spoken
from train.data.outputs import OUTPUTS
from train.model.batching import length_batches, pad
from train.model.precision import DEVICE, fastest_type
from train.progress import track
from train.recipe import Pretrained

STEPS_BETWEEN_CHECKPOINTS = 200
SCORING_BATCH = 32
HEAD_RATE_FACTOR = 10
OUTPUT_WEIGHTS = (1.0, *[0.3] * len(HARMS), *[0.1] * len(GROUPS))  # of the loss: hate comes first


def as_read(texts: pl.Series) -> list[str]:
    return list(map(spoken, normalise(texts)))


class Encoder:
    """A head on the mean of the last layer's states.

    It computes in 16 bits where that is faster, and the optimiser keeps exact weights beside those.
    """

    def __init__(
        self, model: Pretrained, frozen_layers: int, seed: int, tokens: list[int] | None = None
    ) -> None:
        """`tokens` are the rows of the token table to keep."""
        torch.manual_seed(seed)
        # On a CPU, dropout and fused attention are slow, and so few passes do not overfit.
        self.body: Any = AutoModel.from_pretrained(
            model.name,
            revision=model.revision,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",
        )
        if tokens:
            table = self.body.get_input_embeddings().weight[tokens]
            self.body.set_input_embeddings(torch.nn.Embedding.from_pretrained(table))
        for part in (self.body.embeddings, self.body.encoder.layer[:frozen_layers]):
            part.requires_grad_(False)
        self.head = torch.nn.Linear(self.body.config.hidden_size, len(OUTPUTS), device=DEVICE)
        self._trained = [weight for weight in self.body.parameters() if weight.requires_grad]
        self._exact = [weight.detach().to(DEVICE, copy=True) for weight in self._trained]
        self.body.to(DEVICE, fastest_type())
        groups = [{"params": self._exact}, {"params": self.head.parameters()}]
        self._optimiser = torch.optim.AdamW(groups, fused=True)

    def fit(
        self,
        sequences: list[list[int]],
        rows: pl.DataFrame,
        batches: Sequence[NDArray[np.intp]],
        rates: Sequence[float],
        checkpoint: Path,
    ) -> None:
        """One step for each batch of `rows`, at its learning rate. It resumes from `checkpoint`."""
        labels = rows.select(OUTPUTS).fill_null(np.nan).to_torch(dtype=pl.Float32).to(DEVICE)
        weights = labels.isfinite() * torch.tensor(OUTPUT_WEIGHTS, device=DEVICE)
        weights *= rows.select("weight").to_torch(dtype=pl.Float32).to(DEVICE)
        done = self.restore(checkpoint) if checkpoint.exists() else 0
        for step in track(range(done, len(batches)), "Fine-tuning the transformer"):
            batch = batches[step]
            logits = self._logits([sequences[row] for row in batch])
            loss = binary_cross_entropy_with_logits(
                logits, labels[batch].nan_to_num(), weights[batch], reduction="sum"
            )
            (loss * len(batches) / len(rows)).backward()
            self._step(rates[step])
            if (step + 1) % STEPS_BETWEEN_CHECKPOINTS == 0 or step + 1 == len(batches):
                state = (step + 1, self._exact, self.head.state_dict())
                with atomic_file(checkpoint) as file:
                    torch.save((*state, self._optimiser.state_dict()), file)

    def restore(self, checkpoint: Path) -> int:
        """Returns the number of steps that were done."""
        steps, exact, head, optimiser = torch.load(checkpoint, DEVICE, weights_only=True)
        self.head.load_state_dict(head)
        self._optimiser.load_state_dict(optimiser)
        _copy(exact, self._exact)
        _copy(exact, self._trained)
        return int(steps)

    def log_odds(self, sequences: list[list[int]]) -> NDArray[np.float32]:
        """A row of outputs for each sequence."""
        found = np.empty((len(sequences), len(OUTPUTS)), np.float32)
        with torch.no_grad():
            for batch in length_batches(sequences, SCORING_BATCH):
                found[batch] = self._logits([sequences[row] for row in batch]).cpu()
        return found

    def exact_body(self) -> Any:
        """A copy in 32 bits."""
        body = deepcopy(self.body).float()
        _copy(self._exact, [weight for weight in body.parameters() if weight.requires_grad])
        return body

    def _step(self, rate: float) -> None:
        for exact, trained in zip(self._exact, self._trained, strict=True):
            exact.grad, trained.grad = trained.grad.float(), None
        torch.nn.utils.clip_grad_norm_([*self._exact, *self.head.parameters()], 1.0)
        body, head = self._optimiser.param_groups
        body["lr"], head["lr"] = rate, HEAD_RATE_FACTOR * rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        _copy(self._exact, self._trained)

    def _logits(self, sequences: list[list[int]]) -> torch.Tensor:
        ids = torch.from_numpy(pad(sequences, np.arange(len(sequences)))).long().to(DEVICE)
        lengths = torch.tensor(list(map(len, sequences)), device=DEVICE)[:, None]
        mask = torch.arange(ids.shape[1], device=DEVICE) < lengths
        ids = ids.where(mask, self.body.config.pad_token_id)
        states = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.head((states.float() * mask[..., None]).sum(1) / lengths)


def _copy(sources: list[torch.Tensor], targets: list[torch.Tensor]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.data.copy_(source)
