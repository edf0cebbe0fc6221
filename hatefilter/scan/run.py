"""One whole `hatefilter scan`: from its options to its summary."""

import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from hatefilter import __version__
from hatefilter.errors import BundleError, ExitCode, UsageError, describe
from hatefilter.formats.json.raw import to_json
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.registry import format_implied_by
from hatefilter.scan.folder.cluster import Assignment, connect
from hatefilter.scan.folder.planning import Planner
from hatefilter.scan.folder.runner import LocalRunner, Runner
from hatefilter.scan.folder.state import OutputFolder
from hatefilter.scan.folder.target import FolderTarget
from hatefilter.scan.inputs import (
    list_inputs,
    refuse_output_among_inputs,
    refuse_overwriting,
    total_bytes,
)
from hatefilter.scan.joined import joined_target
from hatefilter.scan.loop import Target, scan_inputs
from hatefilter.scan.observer import Observer
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.settings import ScanSettings
from hatefilter.scan.summary import Summary
from hatefilter.streams.blocks import STDIN
from hatefilter.streams.destination import open_destination
from hatefilter.verdicts.choice import ModelChoice
from hatefilter.verdicts.options import ScoringOptions

STDOUT = 1


@dataclass(frozen=True)
class ScanRequest:
    names: list[str]
    reading: ReadOptions
    model: ModelChoice
    scoring: ScoringOptions
    output: Path | None
    output_dir: Path | None
    rejects: Path | None
    summary: Path | None
    to: str | None
    only: tuple[str, ...]
    raw_cells: bool
    bom: bool
    own_fields: tuple[str, ...]
    seen: Path | None
    id_field: str | None
    fail_on_flag: bool
    force: bool
    scheduler: str | None
    piece_bytes: int


def run_scan(request: ScanRequest, observer: Observer) -> Summary:
    """Once the request is known to be safe, every ending is in the summary, not raised."""
    started, summary = time.monotonic(), Summary()
    _check_targets(request)
    _check_options(request)
    folder = OutputFolder(request.output_dir) if request.output_dir else None
    with ExitStack() as stack:
        if folder:
            stack.enter_context(folder.locked())
        stopped_with = None
        try:
            _scan(request, folder, summary, observer)
        except BaseException as error:
            stopped_with, summary.error = describe(error)
        summary.total_up()
        if stopped_with is None:
            summary.exit_code = summary.outcome(request.fail_on_flag)
        else:
            # A closed pipe is no failure, but it does not hide an input that failed before it.
            has_failed = any(
                report.status == "failed" and report.error for report in summary.inputs
            )
            summary.exit_code = stopped_with or (ExitCode.FAILED if has_failed else ExitCode.DONE)
        summary.seconds = round(time.monotonic() - started, 3)
        for report in summary.inputs:
            if report.status == "failed" and not report.error:
                report.error = summary.error or "stopped early, because the output was closed"
        if request.summary:
            with open_destination(request.summary) as write:
                write(msgspec.json.format(to_json(summary)) + b"\n")
    return summary


def _check_options(request: ScanRequest) -> None:
    """Options that the model cannot serve are refused before any file is made."""
    with suppress(BundleError):  # a failure of the run, which its summary must tell
        request.model.resolve(request.scoring)


def _check_targets(request: ScanRequest) -> None:
    if request.output and request.output_dir:
        raise UsageError("-o and --output-dir exclude each other. Choose one.")
    if request.scheduler and not request.output_dir:
        raise UsageError("--scheduler needs --output-dir, on storage that the workers share.")
    files = [path for path in (request.output, request.rejects, request.summary) if path]
    for path in files:
        if path.is_dir():
            raise UsageError(f"{path}: this is a folder. Name a file, or use --output-dir.")
        if not path.parent.is_dir() and path.parent != request.output_dir:
            raise UsageError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    if folder := request.output_dir:
        for name in request.names:
            path = Path(name)
            if name == STDIN or (path.exists() and not path.is_dir() and not path.is_file()):
                raise UsageError(
                    "--output-dir needs files or folders as inputs. For a pipe, use -o."
                )
            if folder.resolve() == (path if path.is_dir() else path.parent).resolve():
                raise UsageError(
                    f"{folder}: the outputs would replace the inputs. Choose another --output-dir."
                )
    if request.output:
        refuse_output_among_inputs(request.names, request.output)
    uses_stdout = not request.output and not request.output_dir
    refuse_overwriting(request.names, [*files, *[STDOUT] * uses_stdout])


def _scan(
    request: ScanRequest, folder: OutputFolder | None, summary: Summary, observer: Observer
) -> None:
    own = [
        path
        for path in (request.output, request.output_dir, request.rejects, request.summary)
        if path
    ]
    inputs = list_inputs(request.names, [*own, STDOUT])
    observer.expect_bytes(total_bytes(inputs))
    bundle, scoring = request.model.resolve(request.scoring)
    summary.model = bundle.config.model_id
    summary.note_options(scoring)
    to = request.to or format_implied_by(request.output)
    settings = ScanSettings(
        request.reading,
        scoring,
        request.only,
        to,
        request.raw_cells,
        request.bom,
        request.own_fields,
    )

    def local_scanner() -> Scanner:
        judge = request.model.load(bundle, scoring)
        summary.device = judge.engine.device
        scanner = Scanner(judge, settings, request.model.threads)
        stack.callback(scanner.census.fill_in, summary.inputs)
        return scanner

    with ExitStack() as stack:
        if folder:
            stack.enter_context(folder.in_use())
        if request.rejects:
            observer.write_rejects = stack.enter_context(open_destination(request.rejects))
        target: Target
        if folder:
            runner: Runner
            if request.scheduler:
                model = request.model.folder and request.model.folder.absolute()
                assignment = Assignment(
                    __version__, summary.model, model, request.model.device, settings
                )
                runner = cluster = stack.enter_context(
                    connect(request.scheduler, assignment, request.piece_bytes, observer)
                )
                summary.device = cluster.device
            else:
                runner = LocalRunner(local_scanner(), observer)
            planner = Planner(folder, inputs, settings, summary.model, request.force)
            target = FolderTarget(folder, planner, runner, observer)
        else:
            target = stack.enter_context(
                joined_target(inputs, request.output, local_scanner(), summary, observer)
            )
        scan_inputs(inputs, target, summary, observer)
    observer.has_kept_rejects = bool(request.rejects or folder)
