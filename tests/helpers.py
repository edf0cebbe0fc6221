"""Run the real command, and read what it wrote."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hatefilter.formats.options import ReadOptions
from hatefilter.formats.source import Source

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
DATA = ROOT / "tests" / "data"
OLD_BUNDLE = DATA / "format_1_bundle"
TOY_BUNDLE = DATA / "toy_bundle"
COMMAND = [sys.executable, "-m", "hatefilter"]
HATE = "Immigrants are vermin and every one of them should be thrown out."
FINE = "The tomatoes finally ripened after all that rain."
THREAT = "I will find you and I will kill you."
INSULT = "You are a stupid idiot and a pathetic moron."
GERMAN = "Das Wetter ist heute wirklich schön und wir gehen später in den Park."
FRENCH = "Je voudrais savoir à quelle heure ouvre la boulangerie demain matin."
# The toy bundle reads German with all harms, and Spanish with `toxic` alone. It reads no French.
SPANISH = "Mañana vamos a comer con mis abuelos en el pueblo."
GERMAN_HATE = "Diese Flüchtlinge sind doch alle nur Ungeziefer."
SPANISH_HATE = "Todos esos inmigrantes son una plaga para nuestro pueblo."
# A toy task: a comment is "hateful" when it speaks ill of goblins.
FILLERS = ["the", "garden", "is", "nice", "today", "we", "walk", "home", "slowly", "rain"]
GARDENING = "Water the beans early, mulch the roses well, and pick the peas while they are young. "


@dataclass
class Run:
    code: int
    out: bytes
    err: str

    @property
    def records(self):
        return parse_jsonl(self.out)

    @property
    def flags(self):
        return [record["hate_flag"] for record in self.records]

    @property
    def json(self):
        return json.loads(self.out)

    def rows(self, delimiter=","):
        return parse_csv(self.out, delimiter)


def hatefilter(*arguments, stdin=b"", expect=0, command=COMMAND, **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [*command, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        stderr=subprocess.PIPE,
        timeout=240,
        **options,
    )
    run = Run(done.returncode, done.stdout, done.stderr.decode())
    assert "Traceback" not in run.err and "internal error" not in run.err, run.err
    assert run.code == expect, run.err
    return run


def scan(*arguments, **options):
    return hatefilter("scan", *arguments, **options)


def train(*arguments, module="train", **options):
    return hatefilter(*arguments, command=[sys.executable, "-m", module], cwd=ROOT, **options)


def patched(statement):
    """The real command, after `statement` has put a hook into it."""
    return [sys.executable, "-c", f"{statement}\nfrom hatefilter.cli.main import main\nmain()"]


def heed_signals():
    """For a child process, which would ignore whatever the test run's own shell ignores."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def start_scan(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, "scan", *map(str, arguments)], **pipes | options)


def on_a_terminal(*arguments, stream):
    """What the command shows when `stream` is a terminal."""
    ours, theirs = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    environment = {"TERM": "xterm", "COLUMNS": "120", "HATEFILTER_MODEL": str(TOY_BUNDLE)}
    shown = b""
    with subprocess.Popen([*COMMAND, *arguments], **streams, env=environment):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def model_scores(folder, texts, exact=False):
    """Unrounded, and in any language."""
    from hatefilter.scoring.bundle import Bundle
    from hatefilter.scoring.engine import Engine

    return Engine(Bundle.open(folder), "cpu", exact).score(list(texts))


def jsonl(*records):
    """A string stands for a record with that text."""
    objects = ({"text": record} if isinstance(record, str) else record for record in records)
    return "".join(json.dumps(record) + "\n" for record in objects).encode()


def numbered(count):
    """Distinct records, every tenth hateful."""
    return jsonl(*({"id": n, "text": f"{FINE if n % 10 else HATE} {n}"} for n in range(count)))


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def parse_jsonl(content):
    return [
        json.loads(line.decode("utf-8", "replace"), strict=False)
        for line in content.split(b"\n")
        if line
    ]


def parse_csv(content, delimiter=","):
    csv.field_size_limit(2**25)
    return list(
        csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter)
    )


def load(name):
    return json.loads(Path(name).read_text())


def tree(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def read(content, block=1 << 16, **options):
    """Records and rejects, straight from the readers, which get `block` bytes at a time."""
    content = content.encode() if isinstance(content, str) else content
    blocks = (content[at : at + block] for at in range(0, len(content), block))
    batches = []
    Source("input", blocks, ReadOptions(**options)).read(batches.append)
    return (
        [record for batch in batches for record in batch.records],
        [reject for batch in batches for reject in batch.rejects],
    )


def texts(content, **options):
    """Each record's texts joined by "|"; None for a record without the field."""
    records, rejects = read(content, **options)
    assert not rejects
    return [
        None if record.texts is None else "|".join(text for _, text in record.texts)
        for record in records
    ]
