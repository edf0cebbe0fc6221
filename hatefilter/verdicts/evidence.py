"""What lies behind a flag: the words, and the groups that they are aimed at."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

from hatefilter.scoring.engine import Engine
from hatefilter.scoring.explain import Span
from hatefilter.scoring.outputs import GROUPS, HATE
from hatefilter.verdicts.decide import reaches
from hatefilter.verdicts.points import Points
from hatefilter.verdicts.texts import BatchTexts


@dataclass(frozen=True)
class Evidence:
    """It is taken from every text of a record that reaches the threshold by itself."""

    engine: Engine
    texts: BatchTexts
    text_points: dict[str, Points]  # for hate, and for each scored harm

    def spans(self, rows: Iterable[int], output: str, threshold: float) -> dict[int, list[Span]]:
        found = self._reaching(rows, output, threshold)
        explained = self.engine.explain([text for _, _, text in found], output)
        by_row: dict[int, list[Span]] = {}
        for (row, field, _), spans in zip(found, explained, strict=True):
            by_row.setdefault(row, []).extend(self.texts.in_field(row, field, spans))
        return by_row

    def targets(self, rows: Iterable[int], threshold: float) -> dict[int, list[str]]:
        settings = self.engine.config.harms
        assert settings
        found = self._reaching(rows, HATE, threshold)
        is_named = self.engine.groups([text for _, _, text in found]) >= settings.group_threshold
        by_row: dict[int, set[str]] = {}
        for (row, _, _), named in zip(found, is_named, strict=True):
            by_row.setdefault(row, set()).update(compress(GROUPS, named))
        return {row: sorted(groups, key=GROUPS.index) for row, groups in by_row.items()}

    def _reaching(
        self, rows: Iterable[int], output: str, threshold: float
    ) -> list[tuple[int, str, str]]:
        is_reached = reaches(self.text_points[output], threshold)
        return [
            (row, field, text)
            for row in rows
            for at, (field, text) in self.texts.of_record(row)
            if is_reached[at]
        ]
