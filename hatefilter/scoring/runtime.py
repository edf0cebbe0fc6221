"""onnxruntime sessions, on the device that was asked for and on no other."""

import ctypes
import io
import logging
import os
from contextlib import redirect_stdout, suppress
from importlib import metadata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatefilter.errors import BundleError, DeviceError, UsageError
from hatefilter.scoring.abandoning import stop_if_abandoned
from hatefilter.scoring.bundle import REMEDY

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import

import onnxruntime

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
SWAP_COMMAND = (
    "pip uninstall -y onnxruntime onnxruntime-gpu && pip install 'onnxruntime-gpu[cuda,cudnn]'"
)
_FATAL_ONLY = 4
_TRIAL_WIDTH = 4
_log = logging.getLogger(__name__)


class Session:
    """A graph from padded token ids to one or more scores a row. Threads may call it at once."""

    def __init__(self, graph: bytes, device: str) -> None:
        if device not in ("auto", "cpu", "cuda"):
            raise UsageError(f"Unknown device {device!r}: choose auto, cpu or cuda.")
        onnxruntime.set_default_logger_severity(_FATAL_ONLY)
        self.device = "cpu"
        if device != "cpu":
            try:
                self._session = _on_cuda(graph)
                self.device = "cuda"
            except DeviceError as error:
                if device == "cuda":
                    raise
                if CUDA in onnxruntime.get_available_providers():  # so a GPU was meant
                    _log.warning("hatefilter: scoring on the CPU. %s", error)
        if self.device == "cpu":
            try:
                self._session = _open(graph, CPU, {})
            except Exception as error:  # onnxruntime's errors share no other base
                raise BundleError(
                    f"onnxruntime {onnxruntime.__version__} cannot load the model "
                    f"({_first_line(error)}). Upgrade onnxruntime, or export the model again."
                ) from error

    def verify(self, name: str, outputs: int, last_id: int, rows: int = 2) -> None:
        """Try the graph, since a checksum cannot tell that it is the wrong one for its place."""
        ids = np.full((rows, _TRIAL_WIDTH), last_id, np.int32)
        try:
            scores = np.asarray(self._session.run(None, {"ids": ids})[0])
        except Exception as error:
            raise BundleError(
                f"The model's {name} cannot score its tokens ({_first_line(error)}). {REMEDY}."
            ) from error
        if scores.shape != (rows, outputs) and not (outputs == 1 and scores.size == rows):
            raise BundleError(
                f"The model's {name} has the wrong outputs: a text should get {outputs}, and "
                f"gets {scores.size // rows}. {REMEDY}."
            )

    def run(self, ids: NDArray[np.int32]) -> NDArray[np.float32]:
        stop_if_abandoned()
        # A lone row takes another kernel, whose last bit differs, so it is sent twice.
        batch = ids if len(ids) > 1 else ids.repeat(2, axis=0)
        scores: NDArray[np.float32] = self._session.run(None, {"ids": batch})[0]
        return (scores.ravel() if scores.size == len(batch) else scores)[: len(ids)]

    def run_alone(self, ids: list[int]) -> NDArray[np.float32]:
        """The outputs for one unpadded sequence."""
        stop_if_abandoned()
        return np.asarray(self._session.run(None, {"ids": np.array([ids], np.int32)})[0][0])


def installed_wheels() -> list[str]:
    wheels = []
    for name in ("onnxruntime", "onnxruntime-gpu"):
        with suppress(metadata.PackageNotFoundError):
            wheels.append(f"{name} {metadata.version(name)}")
    return wheels


def _on_cuda(graph: bytes) -> onnxruntime.InferenceSession:
    if CUDA not in onnxruntime.get_available_providers():
        raise DeviceError(
            "CUDA is not available: this onnxruntime is the CPU build. Use --device cpu, or run: "
            f"{SWAP_COMMAND}"
        )
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):  # onnxruntime prints its complaints on stdout
            onnxruntime.preload_dlls()
            session = _open(graph, CUDA, {"use_tf32": "0"})  # TF32 would break parity with the CPU
            session.run(None, {"ids": np.ones((1, 1), np.int32)})
    except Exception as error:
        raise _cuda_failure(_first_line(error), printed.getvalue()) from error
    if CUDA not in session.get_providers():  # it falls back with no more than a warning
        raise _cuda_failure(_why_cuda_does_not_load(), printed.getvalue())
    return session


def _why_cuda_does_not_load() -> str:
    """onnxruntime tells only its native log, so ask the system's loader again."""
    for library in Path(onnxruntime.__file__).parent.glob("capi/*onnxruntime_providers_cuda.*"):
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            return _first_line(error)
    return ""


def _cuda_failure(error: str, printed: str) -> DeviceError:
    complaint = _first_line(printed)
    cause = "; ".join(filter(None, ["" if error in complaint else error, complaint]))
    return DeviceError(
        f"CUDA failed to start{f' ({cause})' if cause else ''}. Check the driver (nvidia-smi), "
        "cuDNN, and that there is CUDA 13 and a Turing or later card; or use --device cpu."
    )


def _open(graph: bytes, provider: str, settings: dict[str, str]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Our own threads each run whole batches, which scales better than threads inside a batch.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would remember a plan for every batch shape
    options.log_severity_level = _FATAL_ONLY
    return onnxruntime.InferenceSession(graph, options, [provider], [settings], enable_fallback=0)


def _first_line(error: Exception | str) -> str:
    return str(error).strip().partition("\n")[0][:200]
