"""Join the pieces of one input: their counts, their rejects and their outputs."""

import shutil
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path

import msgspec

from hatefilter.errors import InputError
from hatefilter.formats.json.raw import parse
from hatefilter.records.batch import BATCH_BYTES, Reject
from hatefilter.scan.folder.pieces import PieceResult
from hatefilter.scan.observer import Observer, reject_lines
from hatefilter.scan.summary import InputReport
from hatefilter.scan.text_search import TextSearch
from hatefilter.streams.destination import sync_content


def join_counts(results: Sequence[PieceResult], report: InputReport) -> None:
    for result in results:
        report.add(result.report)
        report.note_fields(result.report.text_fields)


def check_pieces(
    results: Sequence[PieceResult], report: InputReport, text_fields: tuple[str, ...]
) -> None:
    for result in results:
        if result.report.error:
            raise InputError(result.report.error)
    searches = (result.search for result in results)
    report.check_usable(
        max(searches, key=attrgetter("is_found"), default=TextSearch()), text_fields
    )


def join_rejects(results: Sequence[PieceResult], joined: Path, observer: Observer) -> None:
    """Their line numbers become those of the whole input."""
    lines_before = 0
    with joined.open("wb") as file:
        for result in results:
            for rejects in _read_rejects(result, lines_before):
                file.write(reject_lines(rejects))
                observer.rejected(rejects)
            lines_before += result.lines


def join_outputs(results: Sequence[PieceResult]) -> Path:
    """Append the others to the first, and return that."""
    first, *others = (result.output for result in results)
    if others:
        with first.open("ab") as file:
            for other in others:
                with other.open("rb") as part:
                    shutil.copyfileobj(part, file)
        sync_content(first)
    return first


def _read_rejects(result: PieceResult, lines_before: int) -> Iterator[list[Reject]]:
    if not result.rejects.exists():
        return
    with result.rejects.open("rb") as file:
        while lines := file.readlines(BATCH_BYTES):
            rejects = [Reject(**parse(line)) for line in lines]
            yield [
                msgspec.structs.replace(reject, line=reject.line + lines_before)
                for reject in rejects
            ]
