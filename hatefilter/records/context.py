"""Tell someone else's words by the records around them, whatever their field is called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from hatefilter.records import names
from hatefilter.records.names import Standing, standing
from hatefilter.records.platforms import about
from hatefilter.records.prose import is_count
from hatefilter.records.shapes import OUTERMOST
from hatefilter.records.threads import answers, marks_among, openers_among, reply_prefix

Pairs = list[tuple[str, str]]
_MANY = 3  # authors who, with the same words beside different comments, make those context
# A field holds neighbours' words if this share of them, and so many, are seen to be.
_NEIGHBOURS_SHARE, _FEWEST_NEIGHBOURS = 0.25, 5
_COPIED_SHARE, _REPEATED_SHARE = 0.5, 0.9
_RAID_SHARE = 0.25
_HEADLINE_SHARE = 0.75  # with no sign of a thread or an article, a title is more often one's own
_MOST_OWNERS = 8  # of one text, whose authors are looked up
_OWN_WRITING = names.WORDED - {"post", "question", "answer", "reply"} | {"note", "notes"}
_AS_TITLE = "\0"  # before a remembered title, which may be another record's own too
_text = itemgetter(1)


class Surroundings:
    """Some records of one input, by their places.

    A record's main text is its author's, however often it is posted. A text beside it is context
    if its field holds others' main texts, if many authors carry it, or if it is the title of a
    thread that another opened.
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
        self._openers: dict[tuple[str, str], set[str | int]] = {}
        self._owners: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._carriers: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        # Most texts come once, and tell nothing.
        counts = Counter(map(_text, chain.from_iterable(texts.values())))
        earlier = among_earlier(counts.keys())
        self._recurring = earlier.union(text for text, count in counts.items() if count > 1)
        self._earlier_titles = among_earlier([_AS_TITLE + text for text in self._recurring])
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
            field: copies for field in self._carriers if (copies := self._count_copies(field))
        }

    def _count_copies(self, field: str) -> int:
        """Of others' main texts, up to the number that settles it. 0 if they are the exception."""
        carried = self._carriers[field]
        owned = [text for text in carried if self._is_owned(field, text)]
        if len(owned) < _NEIGHBOURS_SHARE * len(self._ranking.values[field]):
            return 0
        copies = (self._is_copied(carried[text][0], field, text) for text in owned)
        return sum(islice(filter(None, copies), _FEWEST_NEIGHBOURS))

    def sort(self, at: int) -> tuple[list[int], set[str]]:
        """Hashes to remember of this record, and the texts in it that its author did not write."""
        pairs, leads = self._texts[at], self._ranking.leads
        first, comment = self._ranking.first_of(pairs)
        main = [pair for pair in pairs if not leads(first, pair[0])]
        context: set[str] = set()
        if self._neighbours or not self._recurring.isdisjoint(map(_text, pairs)):
            if self._is_blank(at, first, comment):
                main = []
            own = set(map(_text, main))
            own.update(
                text
                for field, text in pairs
                if text not in own
                and (not self._is_context(at, field, text) or is_own(self._fields_at(at), field))
            )
            context = set(map(_text, pairs)) - own
        titles = (text for field, text in pairs if names.is_title(field) and text not in context)
        return hashes_of(main) + [hash(_AS_TITLE + text) for text in titles], context

    def _is_blank(self, at: int, field: str, text: str) -> bool:
        """Then what seems its main text is a neighbour's, or a title that earlier comments have."""
        if field in self._neighbours and self._is_anothers(at, field, text):
            return True
        if openers := self._openers_of(field, text):
            return self._author(at) not in openers
        return self._is_shared(field, text) and self._carriers[field][text][0] < at

    def _is_context(self, at: int, field: str, text: str) -> bool:
        if openers := self._openers_of(field, text):
            return self._author(at) not in openers
        copies = self._neighbours.get(field, 0)
        if copies >= _FEWEST_NEIGHBOURS and not names.is_title(field):
            return True
        # Two people may paste the same words, so one match is no proof in a field for their own.
        if self._is_copied(at, field, text):
            is_usual = copies >= (_MANY if _is_for_writing(field) else 1)
            if is_usual or names.is_surroundings(field) or answers(self._fields_at(at)):
                return True
        if self._is_anothers(at, field, text, is_under_it=True):
            return True
        return self._is_shared(field, text) and not self._is_repeater(at, field, text)

    def _is_repeater(self, at: int, field: str, text: str) -> bool:
        """Whoever brought these words, and posts them more often than all others together."""
        first = self._carriers[field][text][:_MOST_OWNERS]
        if len(first) <= _MANY or names.is_surroundings(field):
            return False
        return (
            (author := self._author(at)) == self._author(first[0])
            and 2 * sum(self._author(each) == author for each in first) > len(first)
            and not marks_among(tuple(self._fields_at(at))).of_a_page
        )

    def _openers_of(self, field: str, text: str) -> set[str | int]:
        if not (names.is_title(field) and text in self._recurring):
            return set()
        if (field, text) not in self._openers:
            owners = self._owners.get(text, [])
            posters = [at for at, under in owners if under == field]  # with no text beside it
            is_new = _AS_TITLE + text not in self._earlier_titles and len(posters) == len(owners)
            carriers = self._carriers[field].get(text, [])
            places = sorted(carriers + posters) if carriers else []
            found = openers_among(((at, self._fields_at(at)) for at in places), is_new)
            self._openers[field, text] = set(map(self._author, found))
        return self._openers[field, text]

    def _is_owned(self, field: str, text: str) -> bool:
        owners = self._owners.get(text, ())
        return text in self._earlier or any(self._ranking.leads(each, field) for _, each in owners)

    def _is_copied(self, at: int, field: str, text: str) -> bool:
        return text in self._earlier or self._is_anothers(at, field, text)

    def _is_anothers(self, at: int, field: str, text: str, is_under_it: bool = False) -> bool:
        """Their main text: in a field that ranks above this one, or else in this very field."""
        return any(
            (under == field if is_under_it else self._ranking.leads(under, field))
            and self._author(owner) != self._author(at)
            for owner, under in self._owners.get(text, [])[:_MOST_OWNERS]
        )

    def _is_shared(self, field: str, text: str) -> bool:
        if len(carriers := self._carriers[field].get(text, [])) < _MANY - 1:
            return False
        if (field, text) not in self._shared:
            repeats, filled = self._ranking.repeats[field], self._ranking.filled[field]
            if repeats < self._pasted_share(carriers[0], field) * filled:
                return False
            many = _MANY - (self._ranking.is_repeating(field) and repeats > len(carriers))
            comments = (self._ranking.first_of(self._texts[at])[1] for at in carriers)
            self._shared[field, text] = _has_distinct(comments, many) and _has_distinct(
                map(self._author, carriers), many
            )
        return self._shared[field, text]

    def _pasted_share(self, at: int, field: str) -> float:
        """Where fewer of a field's values repeat, those that do were pasted."""
        if names.is_surroundings(field):
            return 0
        if names.is_title(field):
            marks = marks_among(tuple(self._fields_at(at)))
            if not (marks.of_a_thread or marks.of_a_page or marks.parents):
                return _HEADLINE_SHARE
        return _RAID_SHARE

    def _author(self, at: int) -> str | int:
        """Records that name none are taken to differ."""
        if at not in self._authors:
            record = self._fields_at(at)
            others = (each for key, each in record.items() if names.may_name_writer(key))
            self._authors[at] = (
                about(record).author or "".join(map(str, filter(None, others))) or at
            )
        return self._authors[at]


class _Ranking:
    """Which fields hold main texts: by their names, or else by what they hold."""

    def __init__(self, records: Iterable[Pairs]) -> None:
        self.values: dict[str, dict[str, int]] = defaultdict(dict)
        for (field, text), count in Counter(chain.from_iterable(records)).items():
            self.values[field][text] = count
        self.filled = {field: sum(values.values()) for field, values in self.values.items()}
        self.repeats = {
            field: sum(count for count in values.values() if count > 1)
            for field, values in self.values.items()
        }
        self._order = {
            field: (standing(field), -len(values), -self.filled[field])
            for field, values in self.values.items()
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

    def is_repeating(self, field: str) -> bool:
        return self.repeats[field] >= _REPEATED_SHARE * self.filled[field]

    def leads(self, first: str, second: str) -> bool:
        """Whether the main text is in one field and not the other. In doubt it is in both."""
        if (known := self._leads.get((first, second))) is None:
            known = self._leads[first, second] = self._compare(first, second)
        return known

    def _compare(self, first: str, second: str) -> bool:
        higher, lower = standing(first), standing(second)
        values, others = self.values[first], self.values[second]
        if higher != lower or lower is Standing.TEXT:
            is_plain = higher is Standing.TEXT or lower is Standing.ASIDE
            return higher < lower and (is_plain or len(values) >= len(others))
        if self.is_repeating(second) and len(values) >= 2 * len(others):
            return True
        margins = len(values) - len(others), self.filled[first] - self.filled[second]
        is_fuller = min(margins) >= 0 and any(margins)
        return is_fuller and len(values.keys() & others.keys()) >= _COPIED_SHARE * len(others)


def comparable(field: str, text: str) -> str:
    text = text.strip()
    prefix = names.is_title(field) and reply_prefix(text)
    return text[prefix.end() :] if prefix else text


def hashes_of(main: Iterable[tuple[str, str]]) -> list[int]:
    """Not of a title: one record's only text may be another's own."""
    aside = Standing.ASIDE
    return [hash(text.strip()) for field, text in main if standing(field) is not aside]


def without_copies(texts: Pairs) -> Pairs:
    """Platforms give one text in several forms. It is scored once, under the surest name."""
    if len(set(map(_text, texts))) == len(texts):
        return texts
    fields: dict[str, str] = {}
    for field, text in texts:
        if text not in fields or standing(field) < standing(fields[text]):
            fields[text] = field
    return [(field, text) for text, field in fields.items()]


def _is_for_writing(field: str) -> bool:
    return names.is_title(field) or names.simplify(field.rpartition(".")[2]) in _OWN_WRITING


def _has_distinct(values: Iterable[object], many: int) -> bool:
    met = set()
    for value in values:
        met.add(value)
        if len(met) >= many:
            return True
    return False


def is_own(record: Any, path: str) -> bool:
    """As a retweeted post, a poll or a prompt is, which many records may have."""
    for key in path.split("."):
        inner = record if isinstance(record, dict) else {}
        keys = tuple(inner) if key in inner else (key,)
        if OUTERMOST.shape(keys).fields[keys.index(key)].is_own:
            return True
        record = inner.get(key)
    return False
