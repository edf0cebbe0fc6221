"""The wheel as a user gets it."""

import subprocess
import sys
import zipfile
from pathlib import Path

from helpers import ROOT, SAMPLES, hatefilter, scan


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
