"""Fine-tune a transformer, whose scores the BiLSTMs learn from beside the labels."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from hatefilter.scoring.outputs import GROUPS, HARMS
from hatefilter.streams.atomic import atomic_file
from hatefilter.text.normalise import normalise
from hatefilter.text.spoken import spoken
from train.cache import cache_path
from train.data.outputs import OUTPUTS
from train.model.batching import length_batches, pad
from train.model.precision import DEVICE, mixed_precision
from train.progress import track
from train.recipe import TeacherSettings

STEPS_BETWEEN_CHECKPOINTS = 200
TEXTS_PER_FILE = 2048
SCORING_BATCH = 32
WARM_UP_SHARE = 0.04
HEAD_RATE_FACTOR = 10
OUTPUT_WEIGHTS = (1.0, *[0.3] * len(HARMS), *[0.1] * len(GROUPS))  # of the loss: hate comes first


class Teacher:
    """A head on the mean of the last layer's states. Training and scoring are both resumable."""

    def __init__(
        self, rows: pl.DataFrame, settings: TeacherSettings, seed: int, cache: Path
    ) -> None:
        """One pass over `rows`."""
        torch.manual_seed(seed)
        self.settings = settings
        name, revision = settings.model.name, settings.model.revision
        self.tokenizer: Any = AutoTokenizer.from_pretrained(name, revision=revision)
        # On a CPU, dropout and fused attention are slow, and one pass does not overfit.
        self.encoder: Any = AutoModel.from_pretrained(
            name,
            revision=revision,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",
        )
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(OUTPUTS))
        for part in (self.encoder.embeddings, self.encoder.encoder.layer[: settings.frozen_layers]):
            part.requires_grad_(False)
        self.network = torch.nn.ModuleList([self.encoder, self.head]).to(DEVICE)
        shape = (settings.batch_size, settings.max_tokens, settings.frozen_layers)
        inputs = (seed, settings.model, settings.learning_rate, shape, rows)
        self.checkpoint = cache_path(cache, "teacher.pt", *inputs)
        self._fit(rows, seed)

    def score(self, texts: pl.Series) -> NDArray[np.float32]:
        """A row of outputs for each text; NaN if it is too long to be read whole."""
        folder = self.checkpoint.with_suffix(".scores")
        folder.mkdir(exist_ok=True)
        new = texts.filter(~texts.is_in(_kept(folder)["text"].implode())).unique().to_frame("text")
        new = new.sort(pl.col("text").str.len_bytes(), "text")
        for start in track(range(0, len(new), TEXTS_PER_FILE), "Scoring with the teacher"):
            part = new.slice(start, TEXTS_PER_FILE)
            scores = pl.DataFrame(self._score(part["text"]), OUTPUTS, orient="row")
            with atomic_file(cache_path(folder, "scores.parquet", part)) as file:
                part.hstack(scores).write_parquet(file)
        found = texts.to_frame("text").join(_kept(folder), "text", "left", maintain_order="left")
        return found.select(OUTPUTS).to_numpy().astype(np.float32)

    def _fit(self, rows: pl.DataFrame, seed: int) -> None:
        settings = self.settings
        sequences = self._encode(rows["text"])
        labels = rows.select(OUTPUTS).fill_null(np.nan).to_torch(dtype=pl.Float32).to(DEVICE)
        weights = labels.isfinite() * torch.tensor(OUTPUT_WEIGHTS, device=DEVICE)
        batches = length_batches(sequences, settings.batch_size, np.random.default_rng(seed))
        trained = [weight for weight in self.encoder.parameters() if weight.requires_grad]
        head = {"params": self.head.parameters(), "lr": HEAD_RATE_FACTOR * settings.learning_rate}
        optimiser = torch.optim.AdamW(
            [{"params": trained}, head], settings.learning_rate, fused=True
        )
        schedule = get_linear_schedule_with_warmup(
            optimiser, int(WARM_UP_SHARE * len(batches)), len(batches)
        )
        parts = {"network": self.network, "schedule": schedule, "optimiser": optimiser}
        if self.checkpoint.exists():
            for name, state in torch.load(self.checkpoint, DEVICE, weights_only=True).items():
                parts[name].load_state_dict(state)

        self.network.train()
        for step in track(range(schedule.last_epoch, len(batches)), "Fine-tuning the teacher"):
            batch = batches[step]
            logits = self._logits([sequences[row] for row in batch])
            loss = binary_cross_entropy_with_logits(
                logits, labels[batch].nan_to_num(), weights[batch], reduction="sum"
            )
            (loss / len(batch)).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            if (step + 1) % STEPS_BETWEEN_CHECKPOINTS == 0 or step + 1 == len(batches):
                with atomic_file(self.checkpoint) as file:
                    torch.save({name: part.state_dict() for name, part in parts.items()}, file)
        self.network.eval()

    def _score(self, texts: pl.Series) -> NDArray[np.float32]:
        sequences = self._encode(texts)
        whole = np.flatnonzero([len(each) < self.settings.max_tokens for each in sequences])
        sequences = [sequences[row] for row in whole]
        scores = np.full((len(texts), len(OUTPUTS)), np.nan, np.float32)
        # One autocast around all the batches, so that the weights are converted only once.
        with torch.no_grad(), mixed_precision():
            for batch in length_batches(sequences, SCORING_BATCH):
                logits = self._logits([sequences[row] for row in batch])
                scores[whole[batch]] = logits.float().sigmoid().cpu()
        return scores

    def _encode(self, texts: pl.Series) -> list[list[int]]:
        plain, limit = list(map(spoken, normalise(texts))), self.settings.max_tokens
        return list(self.tokenizer(plain, truncation=True, max_length=limit)["input_ids"])

    def _logits(self, sequences: list[list[int]]) -> torch.Tensor:
        ids = torch.from_numpy(pad(sequences, np.arange(len(sequences)))).long().to(DEVICE)
        lengths = torch.tensor(list(map(len, sequences)), device=DEVICE)[:, None]
        mask = torch.arange(ids.shape[1], device=DEVICE) < lengths
        with mixed_precision():
            states = self.encoder(
                input_ids=ids.where(mask, self.tokenizer.pad_token_id), attention_mask=mask
            ).last_hidden_state
        return self.head((states.float() * mask[..., None]).sum(1) / lengths)


def _kept(folder: Path) -> pl.DataFrame:
    empty = pl.DataFrame(schema={"text": pl.String, **dict.fromkeys(OUTPUTS, pl.Float32)})
    return pl.concat([empty, *map(pl.read_parquet, sorted(folder.glob("*.parquet")))])
