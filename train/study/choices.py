"""The study's networks, embeddings and protocols by name, and which of them a run takes."""

from collections.abc import Collection, Sequence
from itertools import product

from hatefilter.errors import UsageError
from train.study.outcomes import Trial

BERT = "bert"
# The paper's cleaning undoes no disguises, and the study's figures rest on these token ids.
NORMALISER_VERSION = 1
# The padded lengths of Mollas et al. Training reads no more of a comment than this.
LENGTHS = {
    "cnn-attention": 300,
    "cnn-lstm": 100,
    "lstm": 100,
    "bilstm": 250,
    "bilstm-attention": 100,
    "gru": 100,
}
EMBEDDINGS = ("static-be", "fasttext", "glove", "fasttext+glove", "fasttext-local", "random")
PROTOCOLS = ("published", "nested")
FOLDS = 10
# The paper's twelve rows, with the F1 and the specificity that it reports.
PAPER = {
    ("cnn-attention", "static-be"): (77.52, 79.62),
    ("cnn-lstm", "static-be"): (76.04, 79.43),
    ("lstm", "static-be"): (79.08, 79.49),
    ("bilstm", "static-be"): (79.71, 83.03),
    ("bilstm-attention", "static-be"): (78.52, 83.00),
    ("gru", "static-be"): (77.91, 79.47),
    ("cnn-attention", "fasttext+glove"): (74.41, 80.35),
    ("cnn-lstm", "glove"): (72.13, 76.65),
    ("lstm", "fasttext+glove"): (72.85, 76.44),
    ("bilstm", "fasttext+glove"): (76.85, 79.66),
    ("bilstm-attention", "fasttext"): (76.80, 79.63),
    (BERT, BERT): (78.83, 74.31),
}
PAIRS = [*PAPER, ("bilstm", "fasttext-local"), ("bilstm", "random")]


def check_names(kind: str, names: Sequence[str], known: Collection[str]) -> None:
    if unknown := set(names) - set(known):
        raise UsageError(f"unknown {kind} {min(unknown)!r}. Choose from: {', '.join(known)}.")


def choose_trials(
    networks: Sequence[str], embeddings: Sequence[str], protocols: Sequence[str]
) -> list[Trial]:
    """One of the two lists narrows the usual pairs; both together name any pairs."""
    check_names("network", networks, [*LENGTHS, BERT])
    check_names("embedding", embeddings, EMBEDDINGS)
    check_names("protocol", protocols, PROTOCOLS)
    if networks and embeddings:
        named = product(networks, embeddings)
        pairs = [(BERT, BERT) if pair[0] == BERT else pair for pair in named]
    else:
        pairs = [
            (network, embedding)
            for network, embedding in PAIRS
            if network in (networks or [network]) and embedding in (embeddings or [embedding])
        ]
    return [
        Trial(*pair, protocol)
        for pair in dict.fromkeys(pairs)
        for protocol in dict.fromkeys(protocols or PROTOCOLS)
    ]
