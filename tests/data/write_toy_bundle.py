"""Write toy_bundle/, the tests' default model. Needs onnx: python tests/data/write_toy_bundle.py

Every network adds up the log-odds of a window's words, so a score can be told from the lists here.
"""

import string
import zlib
from pathlib import Path

import msgspec
import numpy as np
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from hatefilter.scoring import bundle
from hatefilter.scoring.outputs import HARMS, HARMS_NETWORK_OUTPUTS, HATE, TRANSFORMER_OUTPUTS
from hatefilter.text import NORMALISER_VERSION
from hatefilter.text.vocabulary import PAD, Vocabulary

FOLDER = Path(__file__).with_name("toy_bundle")
BIAS = -4  # a score of 0.018; the balanced threshold takes words worth 4.2
THRESHOLDS = {"strict": 0.75, "balanced": 0.55, "sensitive": 0.3}
RECHECK_THRESHOLDS = {"strict": 0.7, "balanced": 0.5, "sensitive": 0.25}
HARM_THRESHOLDS = {"strict": 0.8, "balanced": 0.6, "sensitive": 0.35}
GROUPS = {
    "race": "black",
    "religion": "jewish jews muslim muslims",
    "origin": "immigrants refugees",
    "gender": "women",
    "sexuality": "gay",
    "disability": "disabled",
}
# By output: log-odds, and the words that add them. Hate takes a group and some abuse.
WEIGHTS = {
    HATE: {
        3.5: "burden disgusting exterminated inferior liars parasites savages vermin worthless",
        2.5: " ".join(GROUPS.values()),
        1.5: "animals belong deported disease filthy locked stupid",
        1: "hate thrown wiped",
        0.25: "every should them",
        -4: "banned beetles proud reported",
    },
    "toxic": {5: "idiot kill moron vermin", 2: "disgusting fucking hate pathetic stupid"},
    "insult": {3: "idiot moron", 2: "pathetic stupid useless vermin"},
    "threat": {4: "kill", 1: "find live will", 0.25: "you"},
    "obscene": {6: "fucking"},
    "sexual": {6: "naked"},
    **{group: {6: words} for group, words in GROUPS.items()},
}
# Only the transformer knows these. Each language has its own thresholds, and its own harms.
FOREIGN_WEIGHTS = {
    HATE: {4: "ungeziefer plaga keede 害 虫", 3: "flüchtlinge inmigrantes musalman"},
    "toxic": {5: "ungeziefer dummkopf"},
    "insult": {6: "dummkopf"},
    "threat": {6: "umbringen matar"},
    "origin": {6: "flüchtlinge inmigrantes"},
}
LANGUAGES = {
    "de": ({"strict": 0.9, "balanced": 0.8, "sensitive": 0.6}, HARMS),
    "es": ({"strict": 0.6, "balanced": 0.4, "sensitive": 0.2}, ("toxic",)),
    "hi-Latn": (THRESHOLDS, ()),
    "zh": (THRESHOLDS, ()),
}
# Words without weight. Any other is spelt out, is not seen through a disguise, and gets no benefit
# of the doubt from the English test.
PLAIN = """. the , to a and i of is in that it for are this ? on be not with have ! but if my as
they so all just " like was your what do or at from me about people can no one we he she an by up
out get has there who how when more some our here those too never now good day time know go new
after last said see want men country game play thanks hello please first rain tomatoes finally
ripened water beans early mulch roses well pick peas while young garden nice today walk home
cafe opens nine ☕ 🙂"""


def table(tokens, outputs, network, *more_weights):
    """A slight weight on every token makes texts and networks differ in their scores.

    All are multiples of 1/1024, whose sums are exact in any order and so in any batch.
    """
    slight = np.array([zlib.crc32(f"{network} {token}".encode()) % 129 - 64 for token in tokens])
    rows = np.tile(slight[:, None] / 1024, len(outputs))
    for column, output in enumerate(outputs):
        for weights in (WEIGHTS, *more_weights):
            for weight, words in weights.get(output, {}).items():
                rows[[tokens.index(word) for word in words.split()], column] += weight
    rows[tokens.index(PAD)] = 0
    return rows.astype(np.float32)


def graph(rows, last_step="Sigmoid"):
    constants = {"table": rows, "axis": np.array([1], np.int64), "bias": np.float32(BIAS)}
    nodes = [
        helper.make_node("Gather", ["table", "ids"], ["weights"]),
        helper.make_node("ReduceSum", ["weights", "axis"], ["sum"], keepdims=0),
        helper.make_node("Add", ["sum", "bias"], ["log_odds"]),
        helper.make_node(last_step, ["log_odds"], ["score"]),
    ]
    made = helper.make_graph(
        nodes,
        "toy",
        [helper.make_tensor_value_info("ids", TensorProto.INT32, ["rows", "tokens"])],
        [helper.make_tensor_value_info("score", TensorProto.FLOAT, ["rows", rows.shape[1]])],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17)]
    return helper.make_model(made, opset_imports=opsets, ir_version=8).SerializeToString()


def recheck_tokenizer(tokens):
    ids = {token: number for number, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordLevel(ids, unk_token=PAD))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Whitespace(), pre_tokenizers.Split(Regex(r"\p{Han}"), "isolated")]
    )
    tokenizer.enable_truncation(192, stride=48)
    return tokenizer.to_str().encode()


def modes(thresholds):
    """The rates are made up."""
    rates = {"strict": (0.001, 0.25), "balanced": (0.004, 0.45), "sensitive": (0.02, 0.7)}
    return {mode: bundle.OperatingPoint(thresholds[mode], *rates[mode]) for mode in rates}


def words_in(by_output):
    lists = [words for weights in by_output.values() for words in weights.values()]
    return sorted(set(" ".join(lists).split()))


def main():
    weighty = words_in(WEIGHTS)
    letters = string.ascii_lowercase + string.digits
    vocabulary = Vocabulary(
        words=[*PLAIN.split(), *weighty],
        pieces=[form.format(letter) for form in ("{}##", "##{}") for letter in letters],
    )
    tokens, recheck_tokens = vocabulary.tokens, [PAD, *weighty, *words_in(FOREIGN_WEIGHTS)]
    files = {
        bundle.VOCABULARY: msgspec.json.encode(vocabulary),
        bundle.GATE: graph(table(tokens, [HATE], "gate")),
        bundle.MODEL: graph(table(tokens, [HATE], "hate")),
        bundle.HARMS_MODEL: graph(table(tokens, HARMS_NETWORK_OUTPUTS, "harms")),
        bundle.RECHECK_MODEL: graph(
            table(recheck_tokens, TRANSFORMER_OUTPUTS, "recheck", FOREIGN_WEIGHTS),
            last_step="Identity",
        ),
        bundle.RECHECK_TOKENIZER: recheck_tokenizer(recheck_tokens),
    }
    checksums = {name: bundle.checksum(content) for name, content in sorted(files.items())}
    languages = {
        name: bundle.LanguageConfig(modes(hate), dict.fromkeys(harms, modes(THRESHOLDS)))
        for name, (hate, harms) in LANGUAGES.items()
    }
    config = bundle.Config(
        format_version=bundle.FORMAT_VERSION,
        model_id=f"toy-{bundle.checksum(msgspec.json.encode(checksums))[:10]}",
        normaliser=bundle.NormaliserSettings(NORMALISER_VERSION, window=64, stride=32),
        checksums=checksums,
        modes=modes(THRESHOLDS),
        gate_ceiling=0.06,
        gate_short_share=0.5,
        harms=bundle.HarmsConfig(dict.fromkeys(HARMS, modes(HARM_THRESHOLDS)), group_threshold=0.5),
        recheck=bundle.RecheckConfig(
            floor=0.3, weight=0.6, modes=modes(RECHECK_THRESHOLDS), whole=True, languages=languages
        ),
    )
    files[bundle.CONFIG] = msgspec.json.format(msgspec.json.encode(config)) + b"\n"
    files[bundle.CARD] = f"# {config.model_id}\n\nA list of words, for tests only.\n".encode()
    FOLDER.mkdir(exist_ok=True)
    for name, content in files.items():
        (FOLDER / name).write_bytes(content)


if __name__ == "__main__":
    main()
