"""An output for each input: plan it, have its pieces scanned, join them and publish."""

import os
from pathlib import Path

from msgspec.structs import replace

from hatefilter.errors import InputError, OutputError
from hatefilter.rules.field_search import FieldSearch
from hatefilter.scan.folder.joining import check_pieces, join_counts, join_outputs, join_rejects
from hatefilter.scan.folder.pieces import PieceResult
from hatefilter.scan.folder.planning import Planner
from hatefilter.scan.folder.publishing import publish, publish_rejects_alone
from hatefilter.scan.folder.runner import Runner
from hatefilter.scan.folder.state import Entry, OutputFolder
from hatefilter.scan.inputs import Input
from hatefilter.scan.loop import Finish
from hatefilter.scan.observer import Observer
from hatefilter.scan.seen.memory import Memory
from hatefilter.scan.summary import InputReport
from hatefilter.streams.destination import sync_name, writing


class FolderTarget:
    def __init__(
        self,
        folder: OutputFolder,
        planner: Planner,
        runner: Runner,
        observer: Observer,
        memory: Memory | None,
    ) -> None:
        self._folder = folder
        self._planner = planner
        self._runner = runner
        self._observer = observer
        self._memory = memory
        self.rule_fields = FieldSearch(planner.settings.scoring.rules)

    def inputs_ahead_of(self, item: Input) -> int:
        return self._runner.files_ahead_of(item.path)

    def start(self, item: Input, report: InputReport) -> Finish | None:
        if entry := self._planner.keep_current(item):
            report.status, report.output = "skipped", str(self._folder.root / entry.output)
            self._observer.read_bytes(os.path.getsize(item.path))
            return None
        plan = self._planner.plan(item, report, self._runner)
        if plan is None:
            return None
        pending = [self._runner.submit(piece, plan.opened) for piece in plan.pieces]
        entry = plan.entry  # not the plan, which holds its file open
        return lambda: self._finish(entry, [wait() for wait in pending], report)

    def _finish(self, entry: Entry, results: list[PieceResult], report: InputReport) -> None:
        join_counts(results, report)
        for search in filter(None, (result.rule_fields for result in results)):
            self.rule_fields.add(search)
        try:
            with writing(self._folder.root / entry.output):
                report.output = str(self._publish(entry, results, report))
        except OutputError as error:  # the other inputs have outputs of their own
            raise InputError(str(error)) from error
        finally:
            if self._memory and not report.output:
                self._memory.forget_unmarked()
            for result in results:
                result.output.unlink(missing_ok=True)
                result.rejects.unlink(missing_ok=True)

    def _publish(self, entry: Entry, results: list[PieceResult], report: InputReport) -> Path:
        folder, planner, rejects = self._folder, self._planner, None
        if report.malformed:
            join_rejects(results, rejects := folder.work / "rejects", self._observer)
        if self._memory:
            is_empty = not any(result.records for result in results)
            entry = replace(entry, is_sifted=True, is_empty=is_empty)
        try:
            check_pieces(results, report, planner.settings.reading.text_fields)
            target = publish(folder, entry, join_outputs(results), rejects, planner.force)
        except InputError:
            if rejects:
                publish_rejects_alone(folder, entry, rejects)
            raise
        if self._memory:
            sync_name(target)
            folder.sync()
            self._memory.mark()
        return target
