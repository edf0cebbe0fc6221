"""One whole `hatefilter scan`: from its request to its summary.

What loads numpy, polars or onnxruntime is imported late, so that workers can start meanwhile.
"""

import signal
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from hatefilter import __version__
from hatefilter.errors import InputError, describe
from hatefilter.formats.registry import format_for_output
from hatefilter.scan.folder.state import OutputFolder, stamp_of
from hatefilter.scan.inputs import list_inputs, total_bytes
from hatefilter.scan.observer import Observer
from hatefilter.scan.request import STDOUT, ScanRequest
from hatefilter.scan.seen.memory import Memory
from hatefilter.scan.seen.store import SeenError, open_store
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.summary import Summary
from hatefilter.scan.workers import BYTES_PER_WORKER, Assignment, Pool, Processes, Threads
from hatefilter.streams.atomic import is_replaceable
from hatefilter.streams.blocks import open_blocks
from hatefilter.streams.compression import decompress
from hatefilter.streams.destination import open_destination
from hatefilter.verdicts.choice import ModelChoice

_SUMMARY_OPENING = b'{\n  "read": '


def run_scan(request: ScanRequest, observer: Observer) -> Summary:
    """Once the request is known to be safe, every ending is in the summary, not raised."""
    started, summary = time.monotonic(), Summary()
    _let_ctrl_c_end_waits()
    request.check()
    folder = OutputFolder(request.output_dir) if request.output_dir else None
    with ExitStack() as stack:
        if folder:
            stack.enter_context(folder.locked())
        memory, stopped_with = None, None
        try:
            if request.seen:
                memory = _open_memory(request, request.seen, stack)
            _scan(request, folder, memory, summary, observer)
        except BaseException as error:
            stopped_with, summary.error = describe(error)
        summary.conclude(stopped_with, request.fail_on_flag, time.monotonic() - started)
        _write_summary(summary, request.summary)
        # Last of all: a run that fails is tried again, and must then give its records again.
        if memory and memory.is_published and stopped_with is None:
            try:
                memory.mark()
            except SeenError as error:
                summary.exit_code, summary.error = describe(error)
                _write_summary(summary, request.summary)
    return summary


def _let_ctrl_c_end_waits() -> None:
    """Importing polars puts in a handler after which the system resumes any wait."""
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
    if sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)


def _open_memory(request: ScanRequest, seen: Path, stack: ExitStack) -> Memory:
    """A run that was started twice must leave the first one's output where it is."""
    output = request.output if request.output and is_replaceable(request.output) else None
    before = output and stamp_of(str(output))
    store = stack.enter_context(open_store(seen))
    if output and stamp_of(str(output)) != before:
        raise SeenError(
            f"{output}: another run wrote it while this one waited for {seen}. "
            "It was left as it is. If this run had other inputs, try it again."
        )
    return Memory(store, request.id_field)


def _write_summary(summary: Summary, path: Path | None) -> None:
    if path:
        with open_destination(path, keeps_earlier=not _is_a_summary(path)) as write:
            write(summary.as_json())


def _is_a_summary(path: Path) -> bool:
    with suppress(OSError, InputError):
        if is_replaceable(path):
            _, blocks = decompress(open_blocks(str(path), lambda _: None))
            return next(blocks, b"").startswith(_SUMMARY_OPENING)
    return False


def _scan(
    request: ScanRequest,
    folder: OutputFolder | None,
    memory: Memory | None,
    summary: Summary,
    observer: Observer,
) -> None:
    own = [*request.files, *([request.output_dir] if request.output_dir else [])]
    inputs = list_inputs(request.names, [*own, STDOUT])
    observer.expect_bytes(total_bytes(inputs))
    bundle, scoring = request.model.resolve(request.scoring)
    summary.model, observer.languages = bundle.config.model_id, bundle.config.languages
    summary.note_options(scoring)
    settings = ScanSettings(
        request.reading,
        scoring,
        request.only,
        request.to or format_for_output(request.output),
        request.raw_cells,
        request.bom,
        request.own_fields,
        request.uses_stdout,
        (memory.store.salt.hex(), memory.id_field) if memory else None,
    )
    model = request.model
    assignment = Assignment(
        __version__,
        summary.model,
        model.folder and model.folder.absolute(),
        model.device,
        scoring,
        request.only,
    )
    with ExitStack() as stack:
        if folder:
            stack.enter_context(folder.in_use())
        if request.rejects:
            observer.write_rejects = stack.enter_context(
                open_destination(request.rejects, keeps_earlier=True)
            )
        pool: Pool
        if request.scheduler:
            from hatefilter.scan.cluster import connect

            pool = cluster = stack.enter_context(connect(request.scheduler, assignment))
            summary.device, task_size = cluster.device, request.task_bytes
        else:
            # How much of a folder is skipped, or of any input seen, shows only as it is read.
            size = (total_bytes(inputs) or 0) * (request.force or not (folder and folder.entries))
            size = min(size, BYTES_PER_WORKER) if memory else size
            pool, task_size = _local_pool(model, assignment, size, stack, summary), None
        from hatefilter.scan.folder.target import FolderScan
        from hatefilter.scan.joined import scan_joined
        from hatefilter.scan.scanner import Scanner

        _let_ctrl_c_end_waits()
        scanner = Scanner(pool, settings, summary.model, observer, memory, task_size)
        if folder:
            FolderScan(folder, scanner, request.force).run(inputs, summary)
        else:
            scan_joined(inputs, request.output, scanner, summary)
    observer.has_kept_rejects = bool(request.rejects or folder)


def _local_pool(
    model: ModelChoice, assignment: Assignment, size: int, stack: ExitStack, summary: Summary
) -> Pool:
    """The workers that `size` bytes pay for load their models while this process loads its own."""
    processes = Processes(replace(assignment, device="cpu"), model.processes)
    stack.callback(processes.close)
    if not assignment.scoring.recheck and model.device != "cuda":
        processes.expect(size)
    run = processes.run_here = assignment.load()
    summary.device = run.judge.engine.device
    if assignment.scoring.recheck or summary.device == "cuda":
        processes.close()
        return Threads(run, model.threads)
    return processes
