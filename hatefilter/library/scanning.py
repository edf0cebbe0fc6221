"""The command's own scan, with its output read back as dicts."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from hatefilter.errors import InputError, MalformedRecordWarning
from hatefilter.formats.json.raw import parse
from hatefilter.records.batch import Reject
from hatefilter.scan.inputs import Input, list_inputs
from hatefilter.scan.joined import JoinedTarget
from hatefilter.scan.loop import scan_inputs
from hatefilter.scan.observer import NAMED_REJECTS, Observer
from hatefilter.scan.pipeline import in_order
from hatefilter.scan.scanner import Scanner
from hatefilter.scan.summary import InputReport, Summary

Found = bytes | Sequence[Reject]  # whole lines of JSON, or what was malformed
Deliver = Callable[[Found], None]


class _Relay(Observer):
    def __init__(self, deliver: Deliver) -> None:
        super().__init__()
        self._deliver = deliver

    def rejected(self, rejects: Sequence[Reject]) -> None:
        self._deliver(rejects)

    def failed(self, report: InputReport) -> None:
        raise InputError(f"{report.path}: {report.error}")


def scanned_records(
    path: str, scanner: Scanner, on_malformed: Callable[[Reject], object] | None
) -> Iterator[dict[str, Any]]:
    """A missing path is refused here, and not with the first record."""
    return _records(partial(_scan, list_inputs([path]), scanner), on_malformed)


def _scan(inputs: Sequence[Input], scanner: Scanner, deliver: Deliver) -> None:
    relay = _Relay(deliver)
    target = JoinedTarget(deliver, None, len(inputs) > 1, scanner, relay)
    scan_inputs(inputs, target, Summary(), relay)


def _records(
    scan: Callable[[Deliver], None], on_malformed: Callable[[Reject], object] | None
) -> Iterator[dict[str, Any]]:
    """Callbacks and warnings come on the caller's thread, where the caller can catch them."""
    warned = 0
    for found in in_order(scan, lambda found: found, threads=1):
        if isinstance(found, bytes):
            yield from map(parse, filter(None, found.split(b"\n")))
        elif on_malformed:
            for reject in found:
                on_malformed(reject)
        else:
            for reject in found[: max(0, NAMED_REJECTS - warned)]:
                _warn(f"{reject.source}: line {reject.line} is left out: {reject.reason}.")
            warned += len(found)
    if warned > NAMED_REJECTS:
        _warn(f"{warned:,} malformed records are left out in all.")


def _warn(message: str) -> None:
    remedy = "To keep such records, pass on_malformed= to scan()."
    warnings.warn(f"{message} {remedy}", MalformedRecordWarning, stacklevel=3)
