"""Other filters behind one fair, batched script: JSONL in, the same JSONL with a score out.

Run it as `python peers.py NAME FOLDER < in > out`: the transformer in the project's environment,
and the others in their own.
"""

import re
import sys
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

Score = Callable[[list[str]], Iterable[float]]
BATCH = 8192
_PUNCTUATION = re.compile(r"[^\w\s']")


class Comment(msgspec.Struct):
    text: str


def profanity_check(_: Path) -> Score:
    from profanity_check import predict_prob

    return lambda texts: list(predict_prob(texts))


def _for_fasttext(text: str) -> str:
    return " ".join(_PUNCTUATION.sub(r" \g<0> ", text.lower()).split())


def train_fasttext(folder: Path) -> None:
    import fasttext

    rows = map(msgspec.json.decode, (folder / "train.jsonl").read_bytes().splitlines())
    lines = (f"__label__{int(row['label'])} {_for_fasttext(row['text'])}\n" for row in rows)
    (folder / "fasttext.txt").write_text("".join(lines), encoding="utf-8")
    # A small table, so that loading it does not count against its speed.
    model = fasttext.train_supervised(
        str(folder / "fasttext.txt"), wordNgrams=2, dim=16, bucket=1_000_000, thread=1, verbose=0
    )
    model.save_model(str(folder / "fasttext.bin"))


def fasttext_bigrams(folder: Path) -> Score:
    import fasttext

    model = fasttext.load_model(str(folder / "fasttext.bin"))

    def score(texts: list[str]) -> list[float]:
        answers = zip(*model.predict([_for_fasttext(text) for text in texts]), strict=True)
        return [chance if label == "__label__1" else 1 - chance for (label,), (chance,) in answers]

    return score


def xlm_roberta_base(_: Path) -> Score:
    """For its speed alone: the head is untrained. Batches are sorted, to spare it most padding."""
    from transformers import logging, pipeline

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    classify: Any = pipeline("text-classification", "FacebookAI/xlm-roberta-base", device="cpu")

    def score(texts: list[str]) -> list[float]:
        by_length = sorted(set(texts), key=len)
        answers = dict(
            zip(by_length, classify(by_length, batch_size=16, truncation=True), strict=True)
        )
        return [answers[text]["score"] for text in texts]

    return score


PEERS = {
    "alt-profanity-check": profanity_check,
    "fastText": fasttext_bigrams,
    "xlm-roberta-base": xlm_roberta_base,
}


def scan(score: Score) -> None:
    decode = msgspec.json.Decoder(Comment).decode
    while lines := list(islice(sys.stdin.buffer, BATCH)):
        scores = score([decode(line).text for line in lines])
        sys.stdout.buffer.write(
            b"".join(
                b'%s,"hate_score":%.4f,"hate_flag":%s}\n'
                % (line[:-2], value, b"true" if value >= 0.5 else b"false")
                for line, value in zip(lines, scores, strict=True)
            )
        )


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train_fasttext(Path(sys.argv[2]))
    else:
        scan(PEERS[sys.argv[1]](Path(sys.argv[2])))
