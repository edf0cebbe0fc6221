"""The wheel as a user gets it, and the docs as a user reads them."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import typer
from helpers import ROOT, SAMPLES, hatefilter, scan

from hatefilter.cli.main import app


def test_the_wheel_scans_in_a_clean_environment_outside_the_checkout():
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", "dist", ROOT], check=True)
    (wheel,) = Path("dist").glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {
        "hatefilter"
    }
    shipped = {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}
    assert shipped >= {"LICENSE", "LICENSE-APACHE", "NOTICE", "MODEL_CARD.md"}
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "clean"], check=True)
    python, command = (str(Path("clean/bin", name).absolute()) for name in ("python", "hatefilter"))
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", wheel],
        check=True,
    )

    installed = {path.name for path in Path("clean").glob("lib/*/site-packages/*")}
    assert "onnxruntime" in installed and not installed & {
        "tensorflow",
        "torch",
        "transformers",
        "dask",
    }
    scanned = scan(SAMPLES / "comments.jsonl", command=[command]).out
    assert scanned == scan(SAMPLES / "comments.jsonl").out
    assert b"<html" in hatefilter("report", "-", "-o", "-", stdin=scanned, command=[command]).out
    for arguments in (["train", "build"], ["export", "run", "-o", "bundle"]):
        run = hatefilter(*arguments, command=[python, "-B", "-m"], cwd=ROOT, expect=2)
        assert 'pip install ".[train,export]"' in run.err


def test_every_command_and_option_is_in_the_reference():
    reference = (ROOT / "docs" / "commands.md").read_text()
    for name, command in typer.main.get_command(app).commands.items():
        assert f"hatefilter {name}" in reference
        for option in (option for parameter in command.params for option in parameter.opts):
            assert not option.startswith("-") or re.search(rf"{option}\b", reference), option


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"
