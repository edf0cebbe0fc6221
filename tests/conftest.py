import json
import os
import shutil

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("OMP_NUM_THREADS", "1")
pytest.register_assert_rewrite("helpers")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def scorer():
    from hatefilter import Scorer

    return Scorer(device="cpu")


@pytest.fixture
def bundle_copy(tmp_path):
    """Copies the bundled model, with changes to its config."""
    from hatefilter.scoring.bundle import BUNDLED_MODEL

    def copy(**changes):
        folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "bundle", dirs_exist_ok=True)
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | changes))
        return folder

    return copy
