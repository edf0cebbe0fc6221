"""A record's time, however its platform or a spreadsheet spelled it."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from dateutil import parser

DateOrder = Literal["dmy", "mdy"]

_LONGEST = 80
_YEARS = range(1980, 2100)
_UNIX_EPOCH, _SPREADSHEET_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (36_526, 54_789)  # the years 2000 to 2049
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d\d?)?", re.ASCII)
_CLOCK = re.compile(
    r"""(?:T|\b(?:at|um)\s)?(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?
    (?:\s*(?P<half>[ap])\.?m\b\.?)?
    \s*(?P<zone>(?-i:[A-Z]{1,4})(?![a-z]))?
    \s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?
    (?:\s*[(\[].*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)\.?")


class Moment(NamedTuple):
    at: datetime
    has_clock: bool = True
    is_utc: bool = False  # or else it is as written, in a zone that is not known
    order: DateOrder | None = None  # how it was read, where day and month could be swapped

    @property
    def day(self) -> str:
        return self.at.date().isoformat()

    def __str__(self) -> str:
        clock = f" {self.at:%H:%M}" if self.has_clock else ""
        return self.day + clock + " UTC" * self.is_utc


def readings(written: str) -> list[Moment]:
    """Empty for what is no date, such as "2 days ago"; two for 03/04/2024."""
    if len(written) > _LONGEST:
        return []
    try:
        found = _numeric(written) if _NUMBER.fullmatch(written) else _iso(written)
        found = found or _spelled(written)
    except (ValueError, OverflowError):
        return []
    return [moment for moment in found if moment.at.year in _YEARS]


class Calendar:
    """Whether 03/04 lies in March or April shows only in other dates, so days are settled last."""

    def __init__(self, order: DateOrder | None) -> None:
        self._order = order
        self._shown_orders: dict[str, set[DateOrder]] = defaultdict(set)

    def note(self, found: list[Moment], source: str) -> str | None:
        """A name for the day, which `settle` takes."""
        if len(found) == 2:
            return " ".join((found[0].day, found[1].day, source))
        if found and found[0].order:
            self._shown_orders[source].add(found[0].order)
        return found[0].day if found else None

    def settle(self, noted: str) -> str | None:
        day, *others = noted.split(" ", 2)
        if not others or others[0] == day:
            return day
        month_first, source = others
        order = self._order_of(source)
        return order and (day if order == "dmy" else month_first)

    def _order_of(self, source: str) -> DateOrder | None:
        """A single night's export may show none, and then follows the other inputs."""
        shown = self._shown_orders.get(source) or set().union(*self._shown_orders.values())
        return self._order or (next(iter(shown)) if len(shown) == 1 else None)


def _numeric(written: str) -> list[Moment]:
    number = float(written.replace(",", "."))
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        at = _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return [Moment(at, has_clock=not number.is_integer())]
    if len(written) in (8, 14) and written.isdigit():
        return _iso(f"{written[:8]} {written[8:]}".strip())
    while number > 1e11:  # in milli-, micro- or nanoseconds
        number /= 1000
    return [Moment(_UNIX_EPOCH + timedelta(seconds=number), is_utc=True)]


def _iso(written: str) -> list[Moment]:
    try:
        at = datetime.fromisoformat(written)
    except ValueError:
        return []
    if (offset := at.utcoffset()) is None:
        return [Moment(at, len(written) > len("2024-03-01"))]
    return [Moment(at.replace(tzinfo=None) - offset, True, True)]


def _spelled(written: str) -> list[Moment]:
    """The clock is taken off first: the date that remains recurs, and is slow to read."""
    clock = _CLOCK.search(written)
    if not clock:
        return [Moment(at, False, False, order) for at, order in _dates(written)]
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "pP")
    minutes = 60 * hour + int(clock["minute"])
    if clock["sign"]:
        minutes -= int(f"{clock['sign']}1") * (
            60 * int(clock["hours"]) + int(clock["minutes"] or 0)
        )
    is_utc = bool(clock["sign"]) or clock["zone"] in ("Z", "UTC", "GMT")
    rest = f"{written[: clock.start()]} {written[clock.end() :]}"
    return [
        Moment(at + timedelta(minutes=minutes), True, is_utc, order) for at, order in _dates(rest)
    ]


@lru_cache(16_384)
def _dates(written: str) -> list[tuple[datetime, DateOrder | None]]:
    written = written.strip(" ,-·")
    if match := _YEAR_LAST.fullmatch(written):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        year += 2000 * (year < 100)
        if match[2] == ".":  # nobody who writes dots puts the month first
            return [(datetime(year, second, first), None)]
        ways: dict[DateOrder, tuple[int, int]] = {"dmy": (second, first), "mdy": (first, second)}
        found: list[tuple[datetime, DateOrder | None]] = []
        for order, (month, day) in ways.items():
            with suppress(ValueError):
                found.append((datetime(year, month, day), order))
        return found
    with suppress(ValueError, ArithmeticError):
        # What the text leaves out is taken from the default, so two defaults reveal any gap.
        one, other = (
            parser.parse(written, default=default, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
        if one == other:
            return [(one, None)]
    return []
