"""An output for each input: plan it, have its pieces scanned, join them and publish."""

import os

from hatefilter.errors import InputError, OutputError
from hatefilter.scan.folder.joining import check_pieces, join_counts, join_outputs, join_rejects
from hatefilter.scan.folder.pieces import PieceResult
from hatefilter.scan.folder.planning import Planner
from hatefilter.scan.folder.publishing import publish_output, publish_rejects, withdraw_rejects
from hatefilter.scan.folder.runner import Runner
from hatefilter.scan.folder.state import Entry, OutputFolder
from hatefilter.scan.inputs import Input
from hatefilter.scan.loop import Finish
from hatefilter.scan.observer import Observer
from hatefilter.scan.summary import InputReport
from hatefilter.streams.destination import writing


class FolderTarget:
    def __init__(
        self, folder: OutputFolder, planner: Planner, runner: Runner, observer: Observer
    ) -> None:
        self.inputs_ahead = runner.files_ahead
        self._folder = folder
        self._planner = planner
        self._runner = runner
        self._observer = observer

    def start(self, item: Input, report: InputReport) -> Finish | None:
        if entry := self._planner.keep_current(item):
            report.status, report.output = "skipped", str(self._folder.root / entry.output)
            self._observer.read_bytes(os.path.getsize(item.path))
            return None
        plan = self._planner.plan(item, report, self._runner.piece_bytes)
        if plan is None:
            return None
        pending = [self._runner.submit(piece) for piece in plan.pieces]
        return lambda: self._finish(plan.entry, [wait() for wait in pending], report)

    def _finish(self, entry: Entry, results: list[PieceResult], report: InputReport) -> None:
        join_counts(results, report)
        try:
            with writing(self._folder.root / entry.output):
                self._keep_rejects(entry, results, report)
                check_pieces(results, report, self._planner.settings.reading.text_fields)
                report.output = str(publish_output(self._folder, entry, join_outputs(results)))
        except OutputError as error:  # the other inputs have outputs of their own
            raise InputError(str(error)) from error
        finally:
            for result in results:
                result.output.unlink(missing_ok=True)
                result.rejects.unlink(missing_ok=True)

    def _keep_rejects(self, entry: Entry, results: list[PieceResult], report: InputReport) -> None:
        if report.malformed:
            joined = self._folder.work / "rejects"
            join_rejects(results, joined, self._observer)
            publish_rejects(self._folder, entry, joined)
        elif not any(result.report.error for result in results):
            withdraw_rejects(self._folder, entry)
