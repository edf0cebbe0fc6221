"""Turn the rows of a source's query into the table that its folder holds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from sqlite3 import Row
from typing import Any

from hatefilter.errors import HatefilterError
from train.data import cleaning
from train.data.labels import label_key

Record = dict[str, Any]
CORPUS_COLUMNS = ("text", "label", "split", "target")
SHARES = ("hate", "toxic", "insult", "threat", "obscene", "sexual")
HARMS_COLUMNS = ("text", "split", *SHARES, "target")
LONGEST_HARM, LONGEST_COMMENT = 2000, 1500
_NO_TARGET = ("", "none", "notgiven")


def corpus_records(rows: Iterable[Row]) -> Iterator[Record]:
    for row in rows:
        record = dict(zip(CORPUS_COLUMNS, row, strict=False))
        if "split" not in record:
            raise HatefilterError("its query must give text, label and split.")
        if "target" in record:
            names = (name.strip() for name in re.split("[,|]", str(record["target"] or "")))
            record["target"] = "|".join(name for name in names if name.lower() not in _NO_TARGET)
        if (text := cleaning.clean_corpus_text(str(row[0] or ""))).strip():
            yield record | {"text": text, "split": _split(record["split"], text)}


def harms_records(rows: Iterable[Row], known: Set[str], labelled: Set[str]) -> Iterable[Record]:
    """A text's later rows only fill the cells that its earlier ones left empty."""
    merged: dict[str, Record] = {}
    for row in rows:
        text = cleaning.clean_corpus_text(str(row[0] or "")).strip()
        if (key := label_key(text)) not in labelled:
            key = cleaning.repeat_key(text)
            if not key or key in known or len(text) > LONGEST_HARM:
                continue
        given = dict(row)
        if key not in merged:
            split = _split(given.get("split"), text)
            merged[key] = dict.fromkeys(HARMS_COLUMNS) | {"text": text, "split": split}
        record = merged[key]
        record["target"] = record["target"] or given.get("target")
        for name in SHARES:
            record[name] = record[name] or _share(name, given.get(name))
    return merged.values()


def comment_records(
    rows: Iterable[Row], known: Set[str], labelled: Set[str], limit: int | None
) -> list[Record]:
    """Every text that has a label, and then, up to `limit`, the new talk with the lowest hashes."""
    read: dict[str, tuple[int, str]] = {}
    unread: dict[str, tuple[str, str]] = {}
    for row in rows:
        text = cleaning.clean_comment(str(row[0] or ""))
        for place, cut in enumerate(cleaning.name_cuts(text)):
            if (key := label_key(cut)) in labelled:
                read[key] = min((place, cut), read.get(key, (place, cut)))
                break
        else:
            key = cleaning.repeat_key(text)
            if key and key not in known and len(text) <= LONGEST_COMMENT and cleaning.is_talk(text):
                ranked = (cleaning.short_hash(text), text)
                unread[key] = min(ranked, unread.get(key, ranked))
    room = None if limit is None else max(limit - len(read), 0)
    kept = sorted(read.values()) + sorted(unread.values())[:room]
    return [{"text": text, "split": cleaning.hashed_split(text)} for _, text in kept]


def benchmark_records(rows: Iterable[Row]) -> list[Record]:
    """The texts stay as they were published, less exact repeats."""
    records: dict[str, Record] = {}
    for row in rows:
        text = row[0].strip()
        records.setdefault(text, {"text": text, **_other_columns(row)})
    return list(records.values())


def language_records(
    rows: Iterable[Row], known: Set[str], labelled: Set[str], limit: int | None
) -> list[Record]:
    """Every text that has a verdict or is hateful, and then, up to `limit`, the lowest hashes.

    A text that its corpus labels in two ways is left out, unless it has a verdict.
    """
    repeats: dict[str, list[Record]] = defaultdict(list)
    for row in rows:
        cuts = cleaning.name_cuts(cleaning.clean_comment(str(row[0] or "")))
        text = next((cut for cut in cuts if label_key(cut) in labelled), cuts[0])
        record = {"text": text, **_other_columns(row), "split": cleaning.hashed_split(text)}
        if (key := label_key(text)) in labelled or (
            any(map(str.isalpha, cleaning.repeat_key(text)))
            and cleaning.repeat_key(text) not in known
            and len(text) <= LONGEST_COMMENT
        ):
            repeats[key].append(record)
    kept, others = [], []
    for key, (first, *rest) in repeats.items():
        is_agreed = all(each.get("hate") == first.get("hate") for each in rest)
        if key in labelled or (is_agreed and first.get("hate") == "1"):
            kept.append(first)
        elif is_agreed:
            others.append(first)
    others.sort(key=lambda record: cleaning.short_hash(record["text"]))
    return kept + others[: None if limit is None else max(limit - len(kept), 0)]


def _other_columns(row: Row) -> Record:
    return {name: None if row[name] is None else str(row[name]) for name in row.keys()[1:]}


def _split(given: str | None, text: str) -> str:
    if given and given not in ("train", "dev", "test"):
        raise HatefilterError("a split is not train, dev or test. Correct the source's query.")
    return given or cleaning.hashed_split(text)


def _share(name: str, cell: Any) -> str | None:
    if cell in (None, ""):
        return None
    try:
        if 0 <= (share := float(cell)) <= 1:
            return f"{round(share, 3):g}"
    except ValueError:
        pass
    raise HatefilterError(f"`{name}` is not always from 0 to 1. Correct the source's query.")
