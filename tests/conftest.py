import functools
import json
import os
import shutil
import string
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("OMP_NUM_THREADS", "1")
pytest.register_assert_rewrite("helpers")

# Property tests are seeded, and no clock can fail them on a busy machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Tests run on a toy model, so that a new bundled model cannot break them. Those about the bundled
# one are marked `bundled_model`, or lie here: these files get it while they are imported too.
ABOUT_THE_BUNDLED_MODEL = (
    "tests/scoring/test_language.py",
    "tests/scoring/test_model.py",
    "tests/test_docs.py",
    "tests/test_package.py",
    "tests/text/",
    "tests/train/",
)
TOY_BUNDLE = Path(__file__).parent / "data" / "toy_bundle"
os.environ["HATEFILTER_MODEL"] = str(TOY_BUNDLE)


def choose_model(node):
    """By the environment, which every process that a test starts inherits."""
    is_listed = node.nodeid.startswith(ABOUT_THE_BUNDLED_MODEL)
    is_bundled = is_listed or node.get_closest_marker("bundled_model")
    os.environ["HATEFILTER_MODEL"] = "" if is_bundled else str(TOY_BUNDLE)


def pytest_configure(config):
    config.addinivalue_line("markers", "bundled_model: runs on the bundled model, not the toy")


def pytest_collectstart(collector):
    choose_model(collector)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    choose_model(item)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only what needs no training library")


def pytest_ignore_collect(collection_path, config):
    trains = collection_path.parent.name == "train" and collection_path.name != "test_fetch.py"
    return True if trains and config.getoption("quick") else None


def pytest_collection_modifyitems(items):
    """The files that train go first, or one worker would be left with them at the end."""
    items.sort(key=lambda item: not item.path.name.startswith(("test_study", "test_training")))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@functools.cache
def load_scorer(model):
    from hatefilter import Scorer

    return Scorer(model or None, device="cpu")


@pytest.fixture
def scorer():
    return load_scorer(os.environ["HATEFILTER_MODEL"])


@pytest.fixture
def command(capfdbinary):
    """Runs the command in this process, which saves its start. Inputs must be files."""
    from helpers import Run

    from hatefilter.cli.app import app
    from hatefilter.errors import HatefilterError

    def run(*arguments, expect=0):
        message = ""
        with pytest.raises((SystemExit, HatefilterError)) as stopped:
            app(list(map(str, arguments)), prog_name="hatefilter")
        if stopped.type is SystemExit:
            code = stopped.value.code
        else:
            code, message = stopped.value.exit_code, str(stopped.value)
        out, err = capfdbinary.readouterr()
        done = Run(code, out, err.decode() + message)
        assert done.code == expect, done.err
        return done

    return run


@pytest.fixture
def bundle_copy(tmp_path):
    """Copies the test's model, with changes to its config."""
    from hatefilter.scoring.bundle import Bundle

    def copy(**changes):
        folder = shutil.copytree(Bundle.open().folder, tmp_path / "bundle", dirs_exist_ok=True)
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | changes))
        return folder

    return copy


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    import torch
    from helpers import FILLERS
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLERS, "gob", "##lins", *letters]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def home(tmp_path):
    """The address of a local server for the folder `served`."""
    handler = functools.partial(QuietHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
