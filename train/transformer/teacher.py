"""Fine-tune a transformer: the BiLSTMs learn from its opinions, and `--recheck` runs it."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from hatefilter.scoring.outputs import GROUPS, HARMS
from hatefilter.text.normalise import normalise
from hatefilter.text.spoken import spoken
from train.data.outputs import OUTPUTS
from train.model.batching import length_batches, pad
from train.model.precision import DEVICE, mixed_precision
from train.progress import track
from train.recipe import TeacherSettings

STEPS_BETWEEN_CHECKPOINTS = 50
SCORING_BATCH = 32
WARM_UP_SHARE = 0.06
HEAD_RATE_FACTOR = 10
# Of the loss. Hate comes first, and the early exits must not bend the layers that the last needs.
OUTPUT_WEIGHTS = (1.0, *[0.4] * len(HARMS), *[0.15] * len(GROUPS))
EARLY_EXIT_WEIGHT = 0.25


class Teacher:
    """Each exit is a head on the mean of one layer's states. An early one is a smaller student."""

    def __init__(self, settings: TeacherSettings, seed: int) -> None:
        torch.manual_seed(seed)
        self.settings = settings
        self.seed = seed
        self.tokenizer: Any = AutoTokenizer.from_pretrained(settings.model)
        # Dropout is slow on a CPU, and so short a run does not overfit.
        self.encoder: Any = AutoModel.from_pretrained(
            settings.model,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        width = self.encoder.config.hidden_size
        self.exits: list[int] = settings.exits or [self.encoder.config.num_hidden_layers]
        self.heads = torch.nn.ModuleList(torch.nn.Linear(width, len(OUTPUTS)) for _ in self.exits)
        for part in (self.encoder.embeddings, self.encoder.encoder.layer[: settings.frozen_layers]):
            part.requires_grad_(False)
        self.network = torch.nn.ModuleList([self.encoder, self.heads]).to(DEVICE)

    def fit(self, rows: pl.DataFrame, learning_rate: float, checkpoint: Path) -> None:
        """One pass over `rows`, going on from `checkpoint` where it exists."""
        sequences = self._encode(rows["text"])
        labels = rows.select(OUTPUTS).fill_null(np.nan).to_torch(dtype=pl.Float32).to(DEVICE)
        weights = labels.isfinite() * torch.tensor(OUTPUT_WEIGHTS, device=DEVICE)
        weights[:, 0] *= rows["weight"].to_torch().to(DEVICE)
        batches = length_batches(
            sequences, self.settings.batch_size, np.random.default_rng(self.seed)
        )
        trained = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        heads = {"params": self.heads.parameters(), "lr": HEAD_RATE_FACTOR * learning_rate}
        optimiser = torch.optim.AdamW([{"params": trained}, heads], learning_rate, fused=True)
        schedule = get_linear_schedule_with_warmup(
            optimiser, int(WARM_UP_SHARE * len(batches)), len(batches)
        )
        parts = {"network": self.network, "schedule": schedule, "optimiser": optimiser}
        if checkpoint.exists():
            for name, state in torch.load(checkpoint, DEVICE, weights_only=True).items():
                parts[name].load_state_dict(state)

        self.network.train()
        for step in track(range(schedule.last_epoch, len(batches)), "Fine-tuning the teacher"):
            batch = batches[step]
            exits = self.logits([sequences[row] for row in batch])
            _loss(exits, labels[batch], weights[batch]).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            if (step + 1) % STEPS_BETWEEN_CHECKPOINTS == 0 or step + 1 == len(batches):
                partial = checkpoint.with_suffix(".partial")
                torch.save({name: part.state_dict() for name, part in parts.items()}, partial)
                partial.replace(checkpoint)
        self.network.eval()

    def score(self, texts: pl.Series) -> NDArray[np.float32]:
        """A row of outputs for each text, from the last exit."""
        sequences = self._encode(texts)
        scores = np.zeros((len(texts), len(OUTPUTS)), np.float32)
        # One autocast around all the batches, so that the weights are converted only once.
        with torch.no_grad(), mixed_precision():
            for batch in length_batches(sequences, SCORING_BATCH):
                logits = self.logits([sequences[row] for row in batch])[-1]
                scores[batch] = logits.float().sigmoid().cpu()
        return scores

    def _encode(self, texts: pl.Series) -> list[list[int]]:
        limit = self.settings.max_tokens
        return list(self.tokenizer(as_read(texts), truncation=True, max_length=limit)["input_ids"])

    def logits(self, sequences: list[list[int]]) -> list[torch.Tensor]:
        """For each exit, a row of outputs for each sequence."""
        rows = np.arange(len(sequences))
        ids = torch.from_numpy(pad(sequences, rows)).long().to(DEVICE)
        lengths = torch.tensor(list(map(len, sequences)), device=DEVICE)[:, None]
        mask = torch.arange(ids.shape[1], device=DEVICE) < lengths
        with mixed_precision():
            states = self.encoder(
                input_ids=ids.where(mask, self.tokenizer.pad_token_id),
                attention_mask=mask,
                output_hidden_states=True,
            ).hidden_states
        return [
            head((states[layer].float() * mask[..., None]).sum(1) / lengths)
            for layer, head in zip(self.exits, self.heads, strict=True)
        ]


def as_read(texts: pl.Series) -> list[str]:
    return [spoken(text) for text in normalise(texts)]


def _loss(exits: list[torch.Tensor], labels: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """The last exit learns the labels, and the others half the labels and half its scores."""
    *early, last = exits
    labels = labels.nan_to_num()
    blend = (labels + last.detach().sigmoid()) / 2
    loss = binary_cross_entropy_with_logits(last, labels, weights, reduction="sum")
    for logits in early:
        loss += EARLY_EXIT_WEIGHT * binary_cross_entropy_with_logits(
            logits, blend, weights, reduction="sum"
        )
    return loss / len(labels)
