"""Cutting the teacher's tokenizer, and smoothing its layers, must keep what they mean."""

import pytest
import torch
from helpers import FINE, GARDENING
from tokenizers import ByteLevelBPETokenizer, Tokenizer, processors

from train.transformer.smoothing import smooth
from train.transformer.tokens import cut_tokenizer


def test_a_cut_tokenizer_spells_everything_and_keeps_common_words_whole():
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator([FINE, GARDENING] * 2, special_tokens=["<s>", "</s>"])
    whole = Tokenizer.from_str(trained.to_str())
    whole.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    spec, old_ids = cut_tokenizer(whole, [FINE], size=1000, max_tokens=200)
    cut = Tokenizer.from_buffer(spec)

    def as_before(text):
        return [old_ids[token] for token in cut.encode(text).ids]

    assert as_before(FINE) == whole.encode(FINE).ids
    assert len(as_before(GARDENING)) > len(whole.encode(GARDENING).ids)
    assert whole.decode(as_before(f"{GARDENING} é </s>")) == f"{GARDENING} é </s>"


def test_smoothing_evens_out_the_channels_and_keeps_the_outputs():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(4, 3))
    states = torch.rand(1, 5, 4) * torch.tensor([1, 1, 1, 400])
    before = layers(states).detach().numpy()
    smooth(layers, lambda: layers(states))
    assert layers(states).detach().numpy() == pytest.approx(before, rel=1e-4)
    assert (states * layers[0].shrink).max() < 21
