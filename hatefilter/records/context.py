"""Tell someone else's words by the records around them, whatever their field is called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

from hatefilter.records.names import Standing, standing
from hatefilter.records.platforms import about
from hatefilter.records.prose import is_count
from hatefilter.records.shapes import OUTERMOST

Pairs = list[tuple[str, str]]
_MANY = 3  # authors who, with the same words beside different comments, make those context
# A field holds neighbours' words if this share of them, and so many, are seen to be.
_NEIGHBOURS_SHARE, _FEWEST_NEIGHBOURS = 0.25, 5
_COPIED_SHARE, _REPEATED_SHARE = 0.5, 0.9
_MOST_OWNERS = 8  # of one text, whose authors are looked up
_text = itemgetter(1)


class Surroundings:
    """Some records of one input, by their places.

    A record's main text is its author's, however often it is posted. A text beside it is context
    if it is another's main text, if its field often holds those, or if many authors carry it.
    """

    def __init__(
        self,
        texts: Mapping[int, Pairs],
        fields_at: Callable[[int], dict[str, Any]],
        among_earlier: Callable[[Collection[str]], set[str]],
    ) -> None:
        """`among_earlier` picks out the main texts of records that lie further back."""
        self._texts, self._fields_at = texts, lru_cache(2)(fields_at)
        self._ranking = ranking = _Ranking(texts.values())
        self._authors: dict[int, str | int] = {}
        self._shared: dict[tuple[str, str], bool] = {}
        self._owners: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._carriers: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        # Most texts come once, and tell nothing.
        counts = Counter(map(_text, chain.from_iterable(texts.values())))
        earlier = among_earlier(counts.keys())
        self._recurring = earlier.union(text for text, count in counts.items() if count > 1)
        for at, pairs in texts.items():
            if not self._recurring.isdisjoint(map(_text, pairs)):
                first, comment = ranking.first_of(pairs)
                for field, text in pairs:
                    if not ranking.leads(first, field):
                        self._owners[text].append((at, field))
                    elif text != comment:
                        self._carriers[field][text].append(at)
        self._earlier = earlier - self._owners.keys()
        self._neighbours = {
            field: owned
            for field, carried in self._carriers.items()
            if (owned := sum(self._is_owned(field, text) for text in carried))
            >= _NEIGHBOURS_SHARE * ranking.distinct(field)
        }

    def sort(self, at: int) -> tuple[Pairs, set[str]]:
        """This record's main texts, and the texts in it that its author did not write."""
        pairs, leads = self._texts[at], self._ranking.leads
        first, comment = self._ranking.first_of(pairs)
        main = [pair for pair in pairs if not leads(first, pair[0])]
        if not self._neighbours and self._recurring.isdisjoint(map(_text, pairs)):
            return main, set()
        if self._is_blank(at, first, comment):
            main = []
        own = set(map(_text, main))
        own.update(
            text
            for field, text in pairs
            if text not in own
            and (not self._is_context(at, field, text) or _is_own(self._fields_at(at), field))
        )
        return main, set(map(_text, pairs)) - own

    def _is_blank(self, at: int, field: str, text: str) -> bool:
        """Then what seems its main text is a neighbour's, or a title that earlier comments have."""
        if field in self._neighbours and self._is_anothers(at, field, text):
            return True
        return self._is_shared(field, text) and self._carriers[field][text][0] < at

    def _is_context(self, at: int, field: str, text: str) -> bool:
        return (
            text in self._earlier
            or self._neighbours.get(field, 0) >= _FEWEST_NEIGHBOURS
            or self._is_shared(field, text)
            or self._is_anothers(at, field, text, or_under=field)
        )

    def _is_owned(self, field: str, text: str) -> bool:
        owners = self._owners.get(text, ())
        return text in self._earlier or any(self._ranking.leads(each, field) for _, each in owners)

    def _is_anothers(self, at: int, field: str, text: str, or_under: str | None = None) -> bool:
        return any(
            (self._ranking.leads(under, field) or under == or_under)
            and self._author(owner) != self._author(at)
            for owner, under in self._owners.get(text, [])[:_MOST_OWNERS]
        )

    def _is_shared(self, field: str, text: str) -> bool:
        if len(carriers := self._carriers[field].get(text, ())) < _MANY - 1:
            return False
        if (field, text) not in self._shared:
            many = _MANY - self._ranking.is_repeating(field)
            comments = (self._ranking.first_of(self._texts[at])[1] for at in carriers)
            self._shared[field, text] = _has_distinct(comments, many) and _has_distinct(
                map(self._author, carriers), many
            )
        return self._shared[field, text]

    def _author(self, at: int) -> str | int:
        """Records that name none are taken to differ."""
        if at not in self._authors:
            self._authors[at] = about(self._fields_at(at)).author or at
        return self._authors[at]


class _Ranking:
    """Which fields hold main texts: by their names, or else by what they hold."""

    def __init__(self, records: Iterable[Pairs]) -> None:
        self._values: dict[str, dict[str, int]] = defaultdict(dict)
        for (field, text), count in Counter(chain.from_iterable(records)).items():
            self._values[field][text] = count
        self._filled = {field: sum(values.values()) for field, values in self._values.items()}
        self._repeats = {
            field: sum(count for count in values.values() if count > 1)
            for field, values in self._values.items()
        }
        self._order = {
            field: (standing(field), -len(values), -self._filled[field])
            for field, values in self._values.items()
        }
        self._leads: dict[tuple[str, str], bool] = {}

    def first_of(self, pairs: Pairs) -> tuple[str, str]:
        """A count under `comment` is no comment."""
        first, order = pairs[0], self._order
        for pair in pairs:
            if order[pair[0]] < order[first[0]]:
                first = pair
        if is_count(first[1]) and (others := [pair for pair in pairs if not is_count(pair[1])]):
            return self.first_of(others)
        return first

    def distinct(self, field: str) -> int:
        return len(self._values[field])

    def is_repeating(self, field: str) -> bool:
        return self._repeats[field] >= _REPEATED_SHARE * self._filled[field]

    def leads(self, first: str, second: str) -> bool:
        """Whether the main text is in one field and not the other. In doubt it is in both."""
        if (known := self._leads.get((first, second))) is None:
            known = self._leads[first, second] = self._compare(first, second)
        return known

    def _compare(self, first: str, second: str) -> bool:
        higher, lower = standing(first), standing(second)
        values, others = self._values[first], self._values[second]
        if higher != lower or lower is Standing.TEXT:
            is_plain = higher is Standing.TEXT or lower is Standing.ASIDE
            return higher < lower and (is_plain or len(values) >= len(others))
        if self.is_repeating(second) and len(values) >= 2 * len(others):
            return True
        margins = len(values) - len(others), self._filled[first] - self._filled[second]
        is_fuller = min(margins) >= 0 and any(margins)
        return is_fuller and len(values.keys() & others.keys()) >= _COPIED_SHARE * len(others)


def without_copies(texts: Pairs) -> Pairs:
    """Platforms give one text in several forms. It is scored once, under the surest name."""
    if len(set(map(_text, texts))) == len(texts):
        return texts
    fields: dict[str, str] = {}
    for field, text in texts:
        if text not in fields or standing(field) < standing(fields[text]):
            fields[text] = field
    return [(field, text) for text, field in fields.items()]


def _has_distinct(values: Iterable[object], many: int) -> bool:
    met = set()
    for value in values:
        met.add(value)
        if len(met) >= many:
            return True
    return False


def _is_own(record: Any, path: str) -> bool:
    """As a retweeted post, a poll or a prompt is, which many records may have."""
    for key in path.split("."):
        inner = record if isinstance(record, dict) else {}
        keys = tuple(inner) if key in inner else (key,)
        if OUTERMOST.shape(keys).fields[keys.index(key)].is_own:
            return True
        record = inner.get(key)
    return False
