"""What a scan is asked to do, and whether that is safe."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hatefilter.errors import BundleError, UsageError
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.registry import is_binary
from hatefilter.scan.inputs import refuse_output_among_inputs, refuse_overwriting
from hatefilter.scan.seen.store import journal_of
from hatefilter.streams.blocks import STDIN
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
    task_bytes: int

    @property
    def files(self) -> list[Path]:
        """Those that the run writes, apart from the outputs in a folder."""
        journal = self.seen and journal_of(self.seen)
        paths = (self.output, self.rejects, self.summary, self.seen, journal)
        return [path for path in paths if path]

    @property
    def uses_stdout(self) -> bool:
        return not self.output and not self.output_dir

    def check(self) -> None:
        """Before any file is made."""
        _check_targets(self)
        with suppress(BundleError):  # a failure of the run, which its summary must tell
            self.model.resolve(self.scoring)


def _check_targets(request: ScanRequest) -> None:
    if request.output and request.output_dir:
        raise UsageError("-o and --output-dir exclude each other. Choose one.")
    _check_seen(request)
    files = request.files
    for path in files:
        if path.is_dir():
            raise UsageError(f"{path}: this is a folder. Name a file, or use --output-dir.")
        is_in_new_folder = request.output_dir and (
            path.parent.resolve() == request.output_dir.resolve()
        )
        if not path.parent.is_dir() and not is_in_new_folder:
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
    if request.uses_stdout and is_binary(request.to) and os.isatty(STDOUT):
        raise UsageError(f"--to {request.to} cannot be shown on a terminal. Name a file with -o.")
    refuse_overwriting(request.names, [*files, *[STDOUT] * request.uses_stdout])


def _check_seen(request: ScanRequest) -> None:
    if not request.seen:
        if request.id_field is not None:
            raise UsageError("--id-field needs --seen FILE.")
    elif str(request.seen) == STDIN or (request.seen.exists() and not request.seen.is_file()):
        raise UsageError(f"{request.seen}: --seen needs a regular file, such as seen.db.")
