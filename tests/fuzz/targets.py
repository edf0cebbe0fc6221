"""Each target damages a sample, gives it to a parser, and checks what comes out.

A parser may refuse anything, with an error of ours. Otherwise no record may be lost.
"""

import json
import tarfile
from contextlib import suppress
from functools import cache
from http import HTTPStatus

import numpy as np

from fuzz import samples
from fuzz.mutations import mutated
from fuzz.packing import COMPRESSORS, ZIP_METHODS, parquet, tarred, zipped
from fuzz.reading import read, rows_written
from fuzz.samples import SENTENCE, SENTENCES
from hatefilter.errors import UsageError
from hatefilter.formats.options import ReadOptions
from hatefilter.formats.registry import INPUT_NAMES, without_preset
from hatefilter.rules.file import read_rules
from hatefilter.rules.rulebook import Rulebook
from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from hatefilter.serve.exchange import RefusalError
from hatefilter.serve.perspective.batch import multipart_response, read_parts
from hatefilter.serve.perspective.messages import AnalyzeRequest, parse

_WHOLE = 1 << 18
_BOOK = "xl/workbook.xml"
_SOME = list(enumerate(SENTENCES[:3]))
_OUTPUTS = ("jsonl",) * 10 + ("csv",) * 7 + ("parquet",) * 2 + ("xlsx",)
_OPTIONS = (
    *(without_preset(ReadOptions(format=name)) for name in INPUT_NAMES),
    *(ReadOptions(text_fields=fields) for fields in (("text",), ("body", "replies[].body"))),
    *(ReadOptions(records_path=path) for path in ("comments", "data", "")),
    *(ReadOptions(encoding=name) for name in ("utf-16", "cp1252", "shift_jis")),
    *[ReadOptions(no_header=True)] * 3,
    ReadOptions(delimiter=";"),
)


def text(chance, path):
    sample = chance.choice(samples.TEXT_SAMPLES)
    content = mutated(sample.content, chance)
    outcome = _scanned(sample.name, content, chance, path)
    _check_survivors(sample, content, outcome)
    in_pieces = read(sample.name, content, ReadOptions(), chance.randint(1, 9 + len(content) // 9))
    assert in_pieces.is_refused == outcome.is_refused, "the size of the blocks matters"
    assert outcome.is_refused or in_pieces.account == outcome.account, "the size of blocks matters"


def fixture(chance, path):
    sample = chance.choice(samples.FIXTURES)
    _scanned(sample.name, mutated(sample.content, chance), chance, path)


def options(chance, path):
    sample = chance.choice(samples.TEXT_SAMPLES)
    encoded = sample.content.decode().encode(chance.choice(("utf-8", "utf-8", "utf-16", "utf-32")))
    _scanned(sample.name, mutated(encoded, chance), chance, path, chance.choice(_OPTIONS))


def compressed(chance, path):
    sample = chance.choice(samples.TEXT_SAMPLES)
    whole = chance.choice(COMPRESSORS)(sample.content)
    content = mutated(whole, chance)
    outcome = _scanned("a", content, chance, path)
    if content[:10] == whole[:10]:  # or else it is another kind of file
        _check_survivors(sample, sample.content, outcome)


def archive(chance, path):
    members = {f"é/{at}.jsonl": json.dumps({"text": each}).encode() for at, each in _SOME}
    if chance.random() < 0.5:
        content, left = mutated(zipped(members, chance.choice(ZIP_METHODS)), chance), len(members)
    else:  # a tar has no index, and so is whole without any one member
        kind = chance.choice((tarfile.GNU_FORMAT, tarfile.PAX_FORMAT))
        content = mutated(tarred(members, kind), chance)
        left = sum(each in content for each in members.values())
    outcome = _scanned("a", content, chance, path)
    if outcome.format in ("zip", "tar") and not outcome.is_refused:
        count = len(outcome.records) + len(outcome.rejects) + outcome.passed_over
        assert count >= left, "a member is lost"


def member(chance, path):
    sample = chance.choice(samples.TEXT_SAMPLES)
    content = mutated(sample.content, chance)
    outcome = _scanned("a", zipped({sample.name: content, "b.csv": "text\nso"}), chance, path)
    if not outcome.passed_over:
        _check_survivors(sample, content, outcome)


def workbook(chance, path):
    parts = dict(samples.WORKBOOK)
    if name := chance.choice((*parts, *[samples.SHEET.name] * 6, None, None)):
        parts[name] = mutated(parts[name], chance)
    outcome = _scanned("a", zipped(parts) if name else mutated(zipped(parts), chance), chance, path)
    if outcome.format == "xlsx" and not outcome.passed_over and b'"March"' in parts[_BOOK]:
        _check_survivors(samples.SHEET, parts[samples.SHEET.name], outcome)


def parquet_file(chance, path):
    outcome = _scanned("a", mutated(parquet(chance), chance), chance, path)
    if outcome.format == "parquet" and not outcome.is_refused:
        rows = {each.line for each in outcome.records + outcome.rejects}
        assert len(rows) == len(SENTENCES), "a row is lost"


def rules(chance, path):
    path.write_bytes(content := mutated(samples.RULES, chance))
    try:
        found = read_rules(path)
    except UsageError:
        return
    headers = sum(line in (b"[[block]]", b"[[allow]]") for line in content.splitlines())
    assert len(found) >= headers or b"'''" in content, "a rule is lost"
    tokenizer = _engine().tokenizer
    texts = tokenizer.tokenize(
        ["Free  nitro at gift.example/x, BUY followers! kill all humans", "é"]
    )
    Rulebook(found, tokenizer).apply(texts, np.arange(2), 2, lambda: [{"user": {"name": "weasel"}}])


def multipart(chance, path):
    path.write_bytes(content := mutated(samples.BATCH.content, chance))
    kind = samples.BATCH_TYPE
    if chance.random() < 0.1:
        kind = mutated(kind.encode(), chance).decode("latin-1")
    try:
        parts = read_parts(kind, content)
    except RefusalError:
        return
    for part in parts:
        with suppress(RefusalError):
            parse(part.body, AnalyzeRequest)
    answer = multipart_response((part, HTTPStatus.OK, {}) for part in parts).body
    assert answer.count(b"\nHTTP/1.1 ") == len(parts), "a part has forged an answer"
    if kind == samples.BATCH_TYPE:
        within = b"\n" + content.partition(b"\n" + samples.BATCH_END)[0] + b"\n"
        whole = sum(b"\n" + each in within for each in samples.BATCH.records)
        assert len(parts) >= whole, "a part is lost"


def _scanned(name, content, chance, path, options=ReadOptions()):  # noqa: B008
    path.write_bytes(content)
    outcome = read(name, content, options, _WHOLE)
    if outcome.records and not outcome.is_refused:
        to = chance.choice(_OUTPUTS)
        assert rows_written(outcome, to) in (len(outcome.records), None), f"{to} loses a record"
    return outcome


def _check_survivors(sample, content, outcome):
    if not outcome.is_refused:
        whole = b"".join(record for record in sample.records if record in content)
        lost = set(SENTENCE.findall(whole.decode())) - set(SENTENCE.findall(outcome.account))
        assert not lost, f"a record of {sample.name} is lost"


@cache
def _engine():
    return Engine(Bundle.open(), "cpu", False, False, False)


TARGETS = {
    each.__name__: each
    for each in (
        *(text, fixture, options, compressed, archive, member),
        *(workbook, parquet_file, rules, multipart),
    )
}
