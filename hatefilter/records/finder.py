"""Find the text in a record, by the record's own shape and with no look-ahead."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from hatefilter.records import names
from hatefilter.records.paths import follow, without_brackets
from hatefilter.records.text import is_segmented, text_of

# (field, text) pairs. Empty: the text field is there but blank. None: there is no such field.
Texts = list[tuple[str, str]] | None
_MOST_CACHED_KEYS = 256
_COMPANION = -1


class Candidate(NamedTuple):
    field: str
    rank: int
    depth: int
    text: str | None


class _Shape(NamedTuple):
    ranks: dict[str, int]
    open_keys: tuple[str, ...]
    # The key that settles it, for a record with nothing nested and text under that key.
    plain_key: str | None


def find_texts(record: dict[str, Any], fields: Sequence[str] = (), is_flat: bool = False) -> Texts:
    """`fields` overrule detection. `is_flat` promises that no object lies within `record`."""
    if fields:
        found = [(field, value) for field in fields for value in _values_at(record, field)]
        return (
            [(field, text) for field, value in found if (text := text_of(value))] if found else None
        )
    if is_flat and (key := _shape_of(record).plain_key) and type(value := record[key]) is str:  # noqa: SIM102
        if text := text_of(value):
            return [(key, text)]
    return choose(list(_candidates(record, "", 0, None)))


def choose(candidates: list[Candidate]) -> Texts:
    """The best-named fields, the best at the outermost level, and their companions."""
    if not candidates:
        return None
    if len(candidates) == 1:
        field, _, _, text = candidates[0]
        return [(field, text)] if text else []
    ranked = [candidate for candidate in candidates if candidate.rank != _COMPANION]
    outermost = min(candidate.depth for candidate in candidates)
    chosen = {
        *_best(ranked),
        *_best([candidate for candidate in ranked if candidate.depth == outermost]),
    }
    return [
        (candidate.field, candidate.text)
        for candidate in candidates
        if candidate.text and (candidate.rank == _COMPANION or candidate in chosen)
    ]


def ranks_among(keys: Sequence[str]) -> dict[str, int]:
    """The rank of each key that may hold text, given the keys beside it."""
    simple = {key: names.simplify(key) for key in keys}
    present = set(simple.values())
    return {
        key: rank
        for key, name in simple.items()
        if (
            rank := _COMPANION
            if name in names.COMPANIONS or names.COMPANION_BESIDE.get(name) in present
            else names.rank(key)
        )
        is not None
    }


def plain_key_among(keys: tuple[str, ...]) -> str | None:
    return _shape(keys).plain_key


def _best(candidates: list[Candidate]) -> list[Candidate]:
    # A blank `body` means no text; a vaguer name such as `body_html` does not step in for it.
    exact = [candidate for candidate in candidates if candidate.rank < names.CONTAINING]
    usable = [candidate for candidate in exact or candidates if candidate.text]
    best = min((candidate.rank for candidate in usable), default=None)
    return [candidate for candidate in usable if candidate.rank == best]


def _values_at(record: dict[str, Any], field: str) -> list[Any]:
    if field in record:
        values = [record[field]]
    else:
        values = [value for _, value in follow(record, without_brackets(field))]
    return [value for value in values if not isinstance(value, dict)]


def _candidates(
    record: dict[str, Any], prefix: str, depth: int, outer_rank: int | None
) -> Iterator[Candidate]:
    shape = _shape_of(record)
    for key, rank in shape.ranks.items():
        value = record[key]
        if value is None or type(value) is str:
            yield Candidate(prefix + key, rank, depth, text_of(value))
        elif type(value) is list:
            if not names.simplify(key).endswith("s") and is_segmented(value):
                yield Candidate(prefix + key, rank, depth, text_of(value))
        elif type(value) in (int, float) and 0 <= rank < names.CONTAINING:
            yield Candidate(prefix + key, names.NUMBER, depth, text_of(value))

    for key in shape.open_keys:
        kind = type(record[key])
        if kind is dict:
            yield from _candidates(record[key], f"{prefix}{key}.", depth + 1, shape.ranks.get(key))
        elif kind is list and record[key]:
            yield from _in_array(record[key], key, prefix, depth)

    if outer_rank is not None:
        for key, value in record.items():
            if type(value) is str and names.simplify(key) in names.WRAPPED_TEXT:
                yield Candidate(prefix + key, outer_rank, depth, text_of(value))


def _in_array(array: list[Any], key: str, prefix: str, depth: int) -> Iterator[Candidate]:
    name = names.simplify(key)
    if name in names.SEGMENTS and is_segmented(array):
        yield Candidate(prefix + key, names.IN_SEGMENTS, depth, text_of(array))
    elif key == names.RETWEETS:
        for tweet in array:
            if isinstance(tweet, dict) and tweet.get("type") == "retweeted" and "text" in tweet:
                yield Candidate(
                    f"{prefix}{key}.text", _COMPANION, depth + 1, text_of(tweet["text"])
                )
    elif name in names.REPLIES:
        # Bare strings cannot become records, so they count for their parent. Ids have no spaces.
        for reply in array:
            if isinstance(reply, str) and " " in reply:
                yield Candidate(prefix + key, _COMPANION, depth, text_of(reply))


def _shape_of(record: dict[str, Any]) -> _Shape:
    return (_cached_shape if len(record) <= _MOST_CACHED_KEYS else _shape)(tuple(record))


def _shape(keys: tuple[str, ...]) -> _Shape:
    ranks = ranks_among(keys)
    open_keys = tuple(key for key in keys if names.is_open(key))
    best = min(ranks.values(), default=None)
    winners = [key for key, rank in ranks.items() if rank == best]
    is_plain = (
        len(winners) == 1
        and best != _COMPANION
        and names.REPLIES.isdisjoint(map(names.simplify, keys))
    )
    return _Shape(ranks, open_keys, winners[0] if is_plain else None)


_cached_shape = lru_cache(1024)(_shape)
