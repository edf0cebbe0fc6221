"""How `release_0_1_0/` was made. No test runs this, and what it wrote must never be made anew
by a later release: a stored file that no longer fits is a broken promise.

It needs a checkout of 0.1.0 with the training libraries, and node with jsdom to press the review
page's keys. From an empty folder:

    PYTHONPATH=OLD:OLD/tests NODE_PATH=MODULES python THIS_FILE

The texts and their labels are model-written.
"""

import gzip
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import promised
from helpers import jsonl, write

from hatefilter import Scorer

WORDS = """the is are a i we not and it do can will us let am have would garden nice today rain
goblins stink walk home slowly caves out all go like hate tall till . , ! ? " 's 🌧 🤢""".split()
PIECES = ["walk##", "gob##", "mordor##", "st##", "##ing", "##lin", "##s", "##ed", "##one"]
TEXTS = {
    "plain": "goblins stink",
    "upper case": "GOBLINS Stink",
    "digits for letters": "g0bl1n5 st1nk",
    "symbols for letters": "gobl!n$ st*nk",
    "the commoner reading": "t*ll goblins",
    "stretched": "goooblins stiiiinkkk",
    "doubled": "gobblins sttink",
    "swapped": "golbins stnik",
    "spaced out": "g o b l i n s stink",
    "dotted": "I h.a.t.e g-o-b-l-i-n-s",
    "spaced out words": "g o b l i n s s t i n k today",
    "hashtag": "#goblinsgohome",
    "run together": "goblinsgohome",
    "cyrillic look-alikes": "g\u043ebl\u0456ns \u0455tink",
    "greek look-alikes": "g\u03bfbl\u03b9ns stin\u03ba",
    "real cyrillic": "сад goblins",
    "full width": "ｇｏｂｌｉｎｓ stink",
    "mathematical bold": "𝐠𝐨𝐛𝐥𝐢𝐧𝐬 stink",
    "small capitals": "ɢᴏʙʟɪɴꜱ stink",
    "black squares": "🅶🅾🅱🅻🅸🅽🆂 stink",
    "accents": "göblíns sti\u0301nk",
    "invisible": "gob\u200blins st\u00adi\u2060nk",
    "odd spaces": "goblins\u2800stink\u00a0today\tand\nall",
    "html": "<p>gob<b>lins</b></p><p>&#115;tink &amp;amp; go</p>",
    "no html": "a <b and goblins> stink",
    "links": "goblins https://example.org/stink www.example.org/rain today",
    "a link alone": "https://example.org/goblins",
    "handles": "RT @some_one u/rain fern@example.org @nobody goblins",
    "markers": "[NAME] and <user> walk <number> caves[linebreak]today",
    "numbers": "3 goblins, $4.50, 5am, 70s, 4th",
    "marks": "goblins?!?! (stink)... *all* “nice”",
    "triple brackets": "(((goblins)))",
    "emoji": "rain🌧\ufe0f goblins🤢🤢 👍🏽",
    "pieces": "walking goblin stones",
    "a name among the pieces": "m0rd0r goblins",
    "possessive": "the garden’s rain",
    "contractions": "I'm nice, we can't walk, it's rain, let's go, we'll not, we don't",
    "unknown": "xylophone " + "walk" + "ing" * 14,
    "a lone surrogate": "goblins \ud83d stink",
    "one window": "the garden is nice today and we like it, we walk home slowly and do not go out",
    "windows, worst first": "goblins stink! " + "the garden is nice today " * 10,
    "windows, worst last": "the garden is nice today " * 10 + "goblins stink!",
}
CHAT = [
    ("garden", "The garden is nice today.", 0),
    ("caves", "Goblins stink!", 1),
    ("garden", "We walk home slowly 🌧", 0),
    ("caves", "I hate g0blins, all out", 1),
    ("garden", "[deleted]", 0),
    ("caves", "I like the caves", 0),
    ("caves", "Goblins go home", 1),
    ("garden", "Rain, rain and rain", None),
]
FORUM = [
    ("caves", "All goblins stink, and I hate it", 1),
    ("garden", 'It is "nice",\nthe rain', 0),
    ("garden", "", 0),
    ("caves", "=Goblins are not like us", 1),
    ("caves", "Goblins are nice", 0),
    ("garden", "Let us go walking", 0),
]
PRESS_KEYS = """
const { JSDOM } = require("jsdom");
const [page, keys] = process.argv.slice(1);
const { window } = new JSDOM(require("fs").readFileSync(page, "utf8"), {
  runScripts: "dangerously",
  beforeParse(window) {
    window.Blob = Blob;
    window.URL.createObjectURL = (blob) => (blob.text().then((t) => process.stdout.write(t)), "#");
  },
});
for (const key of keys)
  window.document.body.dispatchEvent(new window.KeyboardEvent("keydown", { key, bubbles: true }));
"""


def make_bundles():
    """Random weights, so that every token moves the score; the word "goblins" raises it."""
    import keras
    from train.gate import gate_network
    from train.network import table_network
    from train.trained import Description, StudyNetwork, TrainedModel

    from export.bundle import export_bundle
    from hatefilter.scoring.bundle import OperatingPoint
    from hatefilter.text.vocabulary import Vocabulary
    from train.recipe import NetworkSettings

    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    vocabulary = Vocabulary(WORDS, PIECES)
    tokens, goblins = len(vocabulary.tokens), vocabulary.ids["goblins"]
    settings = NetworkSettings(4, 4, 4, window=24, stride=12, attention=True)

    def fill(model, gain, bias):
        table = random.uniform(0, 1, (tokens, 4))
        table[0], table[goblins] = 0, 2
        for layer in model.layers:
            weights = [np.abs(each) * 0.5 for each in layer.get_weights()]
            layer.set_weights([table.astype(np.float16)] if layer.name == "table" else weights)
        last = model.get_layer("logit")
        last.set_weights([last.get_weights()[0] * gain, np.array([bias])])
        return model

    model = fill(table_network(tokens, settings), gain=6, bias=-6.0)
    gate = fill(gate_network(tokens, 4), gain=2, bias=-6.2)
    modes = {
        "strict": OperatingPoint(0.7, 0.001, 0.4),
        "balanced": OperatingPoint(0.5, 0.005, 0.6),
        "sensitive": OperatingPoint(0.2, 0.02, 0.8),
    }
    origin, texts = "It is an untrained test fixture.", list(TEXTS.values())
    gated = Description(settings, vocabulary, modes, 0.1, origin, texts)
    paper = Description(settings, vocabulary, {}, None, origin, texts, StudyNetwork("bilstm", 24))
    export_bundle(TrainedModel(model, gate, gated), Path("format_1_gated"))
    export_bundle(TrainedModel(model, None, paper), Path("format_2"))


def make_inputs():
    chat = [
        {"id": number, "channel": channel, "text": text, "label": label}
        for number, (channel, text, label) in enumerate(CHAT, 1)
    ]
    write("exports/chat.jsonl", jsonl(*chat))
    rows = (
        f'{channel},"{text.replace(chr(34), 2 * chr(34))}",{label}\r\n'
        for channel, text, label in FORUM
    )
    write("exports/2024/forum.csv", "channel,text,label\r\n" + "".join(rows))
    document = json.dumps({"comments": chat[:2]}).encode()
    write("exports/video.json.gz", gzip.compress(document, mtime=0))
    write("exports/README.md", "No dump.\n")
    board = "who|said\nЁж|=Goblins stink\nЛис|The rain\nКот|\nЧиж|Goblins\n"
    write("legacy/board.txt", board.encode("cp1251"))
    posts = [
        {"title": "The rain", "said": {"raw": "🌧 <b>g0blins</b> stink"}, "text": "not asked for"},
        {"title": "Nice", "said": {"raw": None}, "text": "Goblins stink!"},
    ]
    write("odd/thread.json", json.dumps({"comments": chat[:1], "archive": {"posts": posts}}))
    torn = jsonl("=the rain", "All goblins stink, and I hate it") + b'{"text": "torn\n'
    write("odd/torn.jsonl", torn + jsonl("", "Goblins"))


def record():
    promised.run(promised.NIGHTLY)
    Path("summary.json").rename("scanned_summary.json")
    promised.run(promised.TUNED_NIGHTLY)
    Path("summary.json").rename("tuned_summary.json")
    for state in Path().glob("*/.hatefilter/state.jsonl"):
        # The one edit to what 0.1.0 wrote: its sources' absolute paths become relative.
        state.write_text(state.read_text().replace(f"{Path.cwd()}/", ""))

    promised.run(f"report scanned -o report.html {promised.MODEL}")
    keys = ["node", "-e", PRESS_KEYS, "report.html", "yyynynyd"]
    write("labels.jsonl", subprocess.run(keys, stdout=subprocess.PIPE, check=True).stdout)
    Path("report.html").unlink()

    answers = {}
    for name, (_, files) in promised.RUNS.items():
        answers[name] = promised.answer(name, {"scan": 1, "scan_malformed": 3}.get(name, 0))
        for file in files:
            Path(file).unlink()
    dump("answers.json", answers)
    dump("options.json", {command: promised.options_of(command) for command in promised.COMMANDS})

    scores = {name: {"text": text} for name, text in TEXTS.items()}
    for column, folder, exact in [
        ("format_1", promised.BUNDLES["format_1"], False),
        ("format_1_gated", "format_1_gated", False),
        ("format_1_gated exact", "format_1_gated", True),
        ("format_2", "format_2", False),
    ]:
        found = Scorer(folder, "cpu", exact).score(TEXTS.values())
        for row, score in zip(scores.values(), found, strict=True):
            row[column] = round(score, 7)
    dump("scores.json", scores)


def dump(name, value):
    """Two levels deep, an entry a line."""

    def block(entries, indent, show):
        lines = (f"{indent} {json.dumps(key)}: {show(each)}" for key, each in entries.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

    write(name, block(value, "", lambda inner: block(inner, " ", json.dumps)) + "\n")


if __name__ == "__main__":
    make_bundles()
    make_inputs()
    record()
    shutil.copytree(".", promised.STORED)
