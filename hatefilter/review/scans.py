"""What can be known of the scans behind a report: their threshold, and what they could not read."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from hatefilter.errors import UsageError
from hatefilter.formats.json.raw import parse
from hatefilter.records.batch import Reject
from hatefilter.review.scanned import Scanned
from hatefilter.scan.observer import RejectNamer
from hatefilter.scan.summary import Summary
from hatefilter.scoring.outputs import HATE
from hatefilter.verdicts.points import SCALE

_LARGEST_SUMMARY = 100_000_000
_MOST_GAPS = 20


class Rejects(RejectNamer):
    """Also counts them for each input."""

    def __init__(self) -> None:
        super().__init__()
        self.by_source: Counter[str] = Counter()

    def name(self, rejects: Sequence[Reject]) -> None:
        super().name(rejects)
        self.by_source.update(reject.source for reject in rejects)


class Scans:
    def __init__(self, inputs: Sequence[str], summary: Path | None) -> None:
        """Without `summary`, the hidden ones in the folders among the inputs are taken."""
        self.rejects = Rejects()
        # For each source: its lowest flag for hate, and a bit for each score that went unflagged.
        self._verdicts: dict[str, tuple[int | None, int]] = {}
        hidden = (path for name in inputs for path in Path(name).glob(".*.json"))
        paths = [summary] if summary else sorted(hidden, key=_changed)
        self._summaries = [(path, found) for path in paths if (found := _summary_in(path))]
        self._is_told = summary is not None
        if summary and not self._summaries:
            raise UsageError(
                f"--summary {summary}: no summary is there. "
                "Give the file that `hatefilter scan --summary` wrote."
            )

    def note(self, source: str, results: list[Scanned]) -> None:
        lowest, passed = self._verdicts.get(source, (None, 0))
        flags = [each.points for each in results if each.reason == HATE and each.points >= 0]
        for points in {each.points for each in results if not each.reason and each.points >= 0}:
            passed |= 1 << points
        lowest = min(flags if lowest is None else [lowest, *flags], default=None)
        self._verdicts[source] = lowest, passed

    def threshold(self, modes: Sequence[int]) -> tuple[int, bool]:
        """That of the latest scan, and whether it is a guess: only a summary names it."""
        sources = sorted(self._verdicts, key=_changed)
        for path, summary in self._summaries[-1:]:
            is_latest = self._is_told or all(_changed(path) >= _changed(s) for s in sources[-1:])
            if is_latest and summary.threshold is not None:
                return round(summary.threshold * SCALE), False
        above, up_to = -1, SCALE
        for lowest, passed in map(self._verdicts.__getitem__, reversed(sources)):
            if lowest is None:
                continue
            # What went unflagged above the lowest flag was let through by an allow rule.
            highest = (passed & ((1 << lowest) - 1)).bit_length() - 1
            if max(above, highest) >= min(up_to, lowest):
                break  # it was scanned with another threshold
            above, up_to = max(above, highest), min(up_to, lowest)
        return next((points for points in modes if above < points <= up_to), up_to), True

    def gaps(self) -> list[str]:
        """A sentence for each input of which some or all is missing from the report."""
        failed, malformed = [], self.rejects.by_source.copy()
        for _, summary in self._summaries:
            failed += [f"The scan stopped: {summary.error}"] * bool(summary.error)
            for each in summary.inputs:
                if each.status == "failed":
                    failed.append(f"{each.path} failed: {each.error}")
                elif each.malformed:
                    malformed[each.path] += each.malformed
        gaps = failed + [
            f"{source} is cut off or damaged: {count:,} record(s) could not be read."
            for source, count in malformed.items()
        ]
        more = len(gaps) - _MOST_GAPS
        return gaps[:_MOST_GAPS] + [f"And {more:,} more."] * (more > 0)


def _summary_in(path: Path) -> Summary | None:
    with suppress(OSError, ValueError, msgspec.ValidationError):
        if path.stat().st_size <= _LARGEST_SUMMARY:
            value = parse(path.read_bytes())
            if isinstance(value, dict) and {"exit_code", "inputs"} <= value.keys():
                return msgspec.convert(value, Summary)
    return None


def _changed(path: str | Path) -> int:
    """0 for stdin and an archive's members, which keep the order of reading."""
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
