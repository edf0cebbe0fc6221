"""What a run tells the outside while it works."""

from collections.abc import Mapping, Sequence

from hatefilter.errors import ExitCode
from hatefilter.formats.json.raw import to_json
from hatefilter.records.batch import Reject
from hatefilter.scan.summary import InputReport
from hatefilter.scoring.bundle import LanguageConfig
from hatefilter.streams.destination import Write
from hatefilter.terminal import warn

NAMED_REJECTS = 10


class Observer:
    """Keeps the rejects, if there is somewhere to keep them, and shows no progress."""

    def __init__(self) -> None:
        self.write_rejects: Write | None = None
        self.has_kept_rejects = False
        self.languages: Mapping[str, LanguageConfig] = {}  # those of the model, besides English

    def expect_bytes(self, count: int | None) -> None:
        pass

    def read_bytes(self, count: int) -> None:
        pass

    def flagged(self, count: int) -> None:
        pass

    def rejected(self, rejects: Sequence[Reject]) -> None:
        if self.write_rejects:
            self.write_rejects(reject_lines(rejects))

    def failed(self, report: InputReport) -> None:
        pass

    def idle_rule(self, problem: str) -> None:
        warn(problem)


class RejectNamer:
    """Names the first few malformed records on stderr, and counts them all."""

    def __init__(self) -> None:
        self.count = 0

    def name(self, rejects: Sequence[Reject]) -> None:
        for reject in rejects[: max(0, NAMED_REJECTS - self.count)]:
            warn(f"{reject.source}: line {reject.line}: {reject.reason}")
        self.count += len(rejects)

    def conclude(self, remedy: str = "`hatefilter scan --rejects FILE` lists them") -> ExitCode:
        if not self.count:
            return ExitCode.DONE
        warn(f"{self.count:,} malformed record(s) left out; {remedy}.")
        return ExitCode.MALFORMED


def reject_lines(rejects: Sequence[Reject]) -> bytes:
    return b"".join(to_json(reject) + b"\n" for reject in rejects)
