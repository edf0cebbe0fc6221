"""What release 0.1.0 was asked, and how a later answer is compared with the stored one.

`record_0_1_0.py` puts the same questions to 0.1.0 that the tests put to the current code.
"""

import gzip
import json
import math
import re
import shlex
import shutil
from pathlib import Path

from helpers import OLD_BUNDLE, hatefilter, jsonl, load, parse_csv, parse_jsonl, train, tree, write

STORED = Path(__file__).parent.parent / "data" / "release_0_1_0"
BUNDLES = {
    "format_1": OLD_BUNDLE,
    "format_1_gated": STORED / "format_1_gated",
    "format_2": STORED / "format_2",
}
MODEL = "--model format_1_gated"
NIGHTLY = f"scan exports --output-dir scanned --summary summary.json {MODEL}"
# Every setting that the state's digest covers is off its default here.
TUNED_NIGHTLY = (
    "scan legacy --output-dir tuned --summary summary.json --mode sensitive --exact --source "
    "--explain --only flagged --only unscored --raw-cells --to csv --from csv --encoding cp1251 "
    f"--delimiter | --text-field said {MODEL}"
)
# Name: the command line, and the files that it writes.
RUNS = {
    "scan": (
        f"scan exports/chat.jsonl --source --explain --fail-on-flag -q -j 1 {MODEL}",
        [],
    ),
    "scan_a_document": (
        "scan odd/thread.json --records archive.posts --text-field title --text-field said.raw "
        f"--threshold 0.05 --explain --device cpu -o out.jsonl --summary summary.json {MODEL}",
        ["out.jsonl", "summary.json"],
    ),
    "scan_malformed": (
        "scan odd/torn.jsonl --mode strict --only clean -o out.csv --rejects rejects.jsonl "
        f"--summary summary.json {MODEL}",
        ["out.csv", "rejects.jsonl", "summary.json"],
    ),
    "check": (f"check 'goblins stink' 'the garden is nice' [deleted] --json {MODEL}", []),
    "eval_scanned_files": (
        f"eval scanned --by channel --errors errors.jsonl --json {MODEL}",
        ["errors.jsonl"],
    ),
    "eval_downloaded_labels": (f"eval labels.jsonl --mode strict --exact --json {MODEL}", []),
    "calibrate_scanned_files": (
        "calibrate scanned --label-field channel --positive caves --max-false-positives 0.25 "
        f"--json {MODEL}",
        [],
    ),
    "calibrate_downloaded_labels": (
        f"calibrate labels.jsonl --min-precision 0.9 --json {MODEL}",
        [],
    ),
    "info": (f"info --json {MODEL}", []),
}
COMMANDS = [
    *(f"hatefilter {name}" for name in "scan check eval calibrate report info".split()),
    *(f"train {name}" for name in "fetch build evaluate adapt study fit".split()),
    "export",
]

# Their wording, or what they measure, may differ from release to release or machine to machine.
ONLY_THE_TYPE = {"seconds", "error", "reason", "warnings", "version", "providers", "wheels"}
# One step of the printed score: another CPU may round the other way.
TOLERANCE = 1.5e-4


def lay_out_stored_files():
    """In the current folder, so that every path in an answer is relative."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def adopt_states():
    """No copy keeps a file's place or change time, so the state is told the copies' own."""
    for state in Path().glob("*/.hatefilter/state.jsonl"):
        header, *entries = parse_jsonl(state.read_bytes())
        for entry in entries:
            source = Path(entry["source"]).resolve()
            entry["source"] = str(source)
            entry["stamp"][1:] = source.stat().st_mtime_ns, source.stat().st_ctime_ns
        write(state, jsonl(header, *entries))


def outputs(folder):
    return {name: content for name, content in tree(folder).items() if not name.startswith(".")}


def run(line, **options):
    return hatefilter(*shlex.split(line), **options)


def read_back(name):
    path = Path(name)
    if path.suffix == ".json":
        return load(path)
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if ".jsonl" in path.suffixes:
        return parse_jsonl(content)
    header, *rows = parse_csv(content, "|" if path.suffix == ".txt" else ",")
    return [
        {column: _cell(column, cell) for column, cell in zip(header, row, strict=True)}
        for row in rows
    ]


def _cell(column, cell):
    return json.loads(cell) if cell and column in ("hate_score", "hate_spans") else cell


def answer(name, expect):
    line, files = RUNS[name]
    done = run(line, expect=expect)
    return {"exit_code": done.code, "stdout": done.records} | {
        file: read_back(file) for file in files
    }


def options_of(command):
    """From `--help`: each spelling of each option, with what it takes and its default."""
    program, *name = command.split()
    shown = (
        hatefilter(*name, "--help")
        if program == "hatefilter"
        else train(*name, "--help", module=program)
    ).out.decode()
    options = {}
    for entry in re.findall(r"^  -.*(?:\n {3,}\S.*)*", shown, re.MULTILINE):
        names, value = re.match(r"  (-[\w-]+(?:(?:, | / )-[\w-]+)*)(?: (\S+))?", entry).groups()
        # A long default is wrapped after a hyphen.
        text = " ".join(re.sub(r"(?<=\w-)\n +", "", entry).split())
        default = re.search(r"\[default: ([^;\]]+)", text)
        for spelling in re.findall(r"-[\w-]+", names):
            options[spelling] = {
                "takes_value": value is not None,
                "repeatable": (value or "").startswith("<list"),
                "required": "[required]" in text,
                "choices": re.findall(r"\w+(?=\|)|(?<=\|)\w+", value or ""),
                "default": default and default[1],
            }
    return options


def differences(old, new, where=""):
    """Where `new` no longer says what `old` said. Keys that were added are no difference."""
    key = where.rpartition("/")[2]
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            found
            for name, value in old.items()
            for found in (
                differences(value, new[name], f"{where}/{name}")
                if name in new
                else [f"{where}/{name} is gone"]
            )
        ]
    if key in ONLY_THE_TYPE:
        same = type(old) is type(new) and (key == "seconds" or bool(old) == bool(new))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [
            found
            for at, pair in enumerate(zip(old, new, strict=True))
            for found in differences(*pair, f"{where}/{at}")
        ]
    elif type(old) is float and type(new) in (int, float):
        same = math.isclose(old, new, abs_tol=TOLERANCE)
    else:
        same = type(old) is type(new) and old == new
    return [] if same else [f"{where} was {old!r} and is {new!r}"]
