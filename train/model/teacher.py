"""Fine-tune a small transformer, whose opinions the BiLSTM then learns from."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from hatefilter.text.normalise import normalise
from train.model.batching import length_batches, pad
from train.model.emoji import name_emoji
from train.progress import track
from train.recipe import Recipe, TeacherSettings

STEPS_BETWEEN_CHECKPOINTS = 200
WARM_UP_SHARE = 0.06


class Teacher:
    def __init__(self, settings: TeacherSettings, seed: int) -> None:
        torch.manual_seed(seed)
        self.settings = settings
        self.seed = seed
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.tokenizer = AutoTokenizer.from_pretrained(settings.model)
        # Dropout is slow on a CPU, and so short a run does not overfit.
        self.model: Any = AutoModelForSequenceClassification.from_pretrained(
            settings.model, num_labels=1, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        ).to(self.device)
        self.model.get_input_embeddings().requires_grad_(False)

    def fit(self, rows: pl.DataFrame, checkpoint: Path) -> None:
        """Train on `rows`, going on from `checkpoint` where it exists."""
        sequences = self._encode(rows["text"])
        labels, weights = (rows[name].to_torch().float() for name in ("label", "weight"))
        shuffle = np.random.default_rng(self.seed)
        batches = [
            batch
            for _ in range(self.settings.epochs)
            for batch in length_batches(sequences, self.settings.batch_size, shuffle)
        ]
        trained = [weight for weight in self.model.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(trained, self.settings.learning_rate, fused=True)
        schedule = get_linear_schedule_with_warmup(
            optimiser, int(WARM_UP_SHARE * len(batches)), len(batches)
        )
        parts = {"model": self.model, "optimiser": optimiser, "schedule": schedule}
        if checkpoint.exists():
            for name, state in torch.load(checkpoint, self.device, weights_only=True).items():
                parts[name].load_state_dict(state)

        self.model.train()
        for step in track(range(schedule.last_epoch, len(batches)), "Fine-tuning the teacher"):
            batch = batches[step]
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                self._logits(pad(sequences, batch)), labels[batch], weights[batch]
            )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            if (step + 1) % STEPS_BETWEEN_CHECKPOINTS == 0 or step + 1 == len(batches):
                partial = checkpoint.with_suffix(".partial")
                torch.save({name: part.state_dict() for name, part in parts.items()}, partial)
                partial.replace(checkpoint)

    def score(self, texts: pl.Series) -> NDArray[np.float32]:
        sequences = self._encode(texts)
        scores = np.zeros(len(sequences), np.float32)
        self.model.eval()
        batches = length_batches(sequences, self.settings.batch_size)
        with torch.inference_mode():
            for batch in track(batches, "Scoring with the teacher"):
                scores[batch] = self._logits(pad(sequences, batch)).sigmoid().numpy()
        return scores

    def _encode(self, texts: pl.Series) -> list[list[int]]:
        plain = [name_emoji(text) for text in normalise(texts).str.replace_all(r"@user", "")]
        encoded = self.tokenizer(plain, truncation=True, max_length=self.settings.max_tokens)
        return list(encoded["input_ids"])

    def _logits(self, matrix: NDArray[np.int32]) -> torch.Tensor:
        ids = torch.from_numpy(matrix).long().to(self.device)
        logits: torch.Tensor = self.model(input_ids=ids, attention_mask=ids != 0).logits
        return logits[:, 0].cpu()


def teacher_rows(train: pl.DataFrame, recipe: Recipe) -> pl.DataFrame:
    """Every hateful row and a share of the rest: the teacher is too slow to read them all."""
    shares = {name: corpus.teacher_negatives for name, corpus in recipe.corpora.items()}
    share = train["corpus"].replace_strict(shares, default=1.0, return_dtype=pl.Float64)
    drawn = np.random.default_rng(recipe.seed).random(len(train)) < share.to_numpy()
    return train.filter(drawn | (train["label"] == 1).to_numpy())
