"""When the GPU build of onnxruntime cannot use a GPU, the user learns why."""

import pytest
from helpers import write

from hatefilter.errors import DeviceError
from hatefilter.scoring import runtime
from hatefilter.scoring.bundle import GATE, Bundle

pytestmark = [
    pytest.mark.skipif(
        runtime.CUDA in runtime.onnxruntime.get_available_providers(), reason="needs the CPU build"
    ),
    pytest.mark.filterwarnings("ignore:Specified provider"),
]


@pytest.fixture
def graph():
    return Bundle.open(None).read(GATE)


def test_a_cuda_library_that_does_not_load_is_named(graph, monkeypatch, tmp_path, caplog):
    # A scan with --scheduler switches logging off for its process, which may be this one.
    caplog.set_level("WARNING", runtime.__name__)
    write("capi/libonnxruntime_providers_cuda.so", "cut off")
    monkeypatch.setattr(runtime.onnxruntime, "__file__", str(tmp_path / "__init__.py"))
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [runtime.CUDA])
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: None)
    with pytest.raises(DeviceError, match=r"providers_cuda\.so") as failure:
        runtime.Session(graph, "cuda")
    assert runtime.Session(graph, "auto").device == "cpu"
    assert caplog.messages == [f"hatefilter: scoring on the CPU. {failure.value}"]


def test_the_cpu_build_takes_the_cpu_in_silence(graph, caplog):
    assert runtime.Session(graph, "auto").device == "cpu" and not caplog.messages
