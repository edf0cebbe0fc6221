"""How `release_0_2_0/` was made. No test runs this, and no later release may make it anew.

It needs a checkout of 0.2.0, playwright and Chromium. From an empty folder:

    PYTHONPATH=OLD:OLD/tests python THIS_FILE

The texts and their labels are model-written.
"""

import shutil
from pathlib import Path

import msgspec
from helpers import HATE, THREAT, hatefilter, jsonl, write
from playwright.sync_api import sync_playwright

from hatefilter import Filter, __version__
from hatefilter.scoring.bundle import Config, NormaliserSettings
from hatefilter.text import NORMALISER_VERSION

DATA = Path(__file__).parent.parent / "data"
SAMPLES = DATA.parent.parent / "samples"
OPTIONS = "--recheck --flag-on threat --model format_3"
GARDEN = "Water the beans early, mulch the roses well, and pick the peas while they are young. "
TEXTS = [
    HATE,
    THREAT,
    "You are a stupid idiot and a pathetic moron.",
    "Immigrants are ver**min** and every one of them should be thrown out.",
    "Muslims are [b]sav[/b]ages and they are all liars.",
    "Refugees are \x0304parasites and all of them should go home.",
    "All of those immigrantsarevermin and they should go home.",
    "Women are worthlessx and they should all be at home.",
    f"{GARDEN * 4}{HATE} {GARDEN * 4}",
    f"He said this and I reported him. {GARDEN * 3}{HATE}",
]


def make_bundle():
    """The toy's graphs, under a config that this release writes."""
    shutil.copytree(DATA / "toy_bundle", "format_3")
    path = Path("format_3/config.json")
    config = msgspec.structs.replace(
        msgspec.json.decode(path.read_bytes(), type=Config),
        format_version=3,
        normaliser=NormaliserSettings(NORMALISER_VERSION, window=64, stride=32),
    )
    path.write_bytes(msgspec.json.encode(config) + b"\n")


def download_labels(page_path, keys):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(page_path.absolute().as_uri())
        for key in keys:
            page.keyboard.press(key)
        with page.expect_download() as started:
            page.keyboard.press("d")
        started.value.save_as("labels.jsonl")


def run(line, expect=0):
    return hatefilter(*f"{line} {OPTIONS}".split(), expect=expect)


def record():
    write("exports/chat.jsonl", (SAMPLES / "nights/tuesday.jsonl").read_bytes())
    write("exports/forum.csv", f'id,author,text\n1,moss,"{GARDEN}"\n2,brick,{HATE}\n3,wren,\n')
    shutil.copy(SAMPLES / "rules.toml", ".")
    scan = "scan exports --rules rules.toml --target"
    run(f"{scan} --output-dir scanned --summary scanned/.summary.json")
    run(f"{scan} --output-dir nightly --seen nightly/.seen.db")
    for state in Path().glob("*/.hatefilter/state.jsonl"):
        # The one edit to what 0.2.0 wrote: its sources' absolute paths become relative.
        state.write_text(state.read_text().replace(f"{Path.cwd()}/", ""))

    run("report scanned -o report.html")
    download_labels(Path("report.html"), "yynyyyny")
    Path("report.html").unlink()
    write("report.json", run("report scanned --labels labels.jsonl --json").out)

    results = {
        name: Filter(model="format_3", harms=True, recheck=name == "recheck").judge(TEXTS)
        for name in ("default", "recheck")
    }
    rows = (
        {"text": text} | {name: each.row(at, named=True) for name, each in results.items()}
        for at, text in enumerate(TEXTS)
    )
    write("scores.jsonl", jsonl(*rows))


if __name__ == "__main__":
    assert __version__ == "0.2.0"
    make_bundle()
    record()
    shutil.copytree(".", DATA / "release_0_2_0")
