"""Time and peak memory of each format, at the usual size and at ten times it."""

import json
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path
from xml.sax.saxutils import escape

import polars as pl

from benchmarks.files import Files, repeated
from benchmarks.timing import HATEFILTER, Case, time_cases
from hatefilter.formats.xlsx.workbook import escaped
from train.evaluation.markdown import markdown_table

Maker = Callable[[pl.DataFrame, Path], object]
_MEMBER_COMMENTS = 200  # a busy channel's day in a Slack export
_THREAD_LEVELS = 99  # of replies, just within the limit
_WORKBOOK_SHRINKAGE = 5  # a sheet holds only a million rows


def _wrapped(opening: str, line: Callable[[int, str], str], end: str = "") -> Maker:
    def make(rows: pl.DataFrame, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.write(opening)
            file.writelines(line(number, text) + "\n" for number, text in rows.iter_rows())
            file.write(end)

    return make


def _days(rows: pl.DataFrame) -> Iterable[tuple[str, bytes]]:
    for number, day in enumerate(rows.iter_slices(_MEMBER_COMMENTS)):
        yield f"general/{number}.json", day.write_json().encode()


def _zip(rows: pl.DataFrame, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _days(rows):
            archive.writestr(name, content)


def _tar(rows: pl.DataFrame, path: Path) -> None:
    with tarfile.open(path, "w:gz", compresslevel=4) as archive:
        for name, content in _days(rows):
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, BytesIO(content))


def _xlsx(rows: pl.DataFrame, path: Path) -> None:
    """With shared strings, as Excel saves it."""
    from xlsxwriter import Workbook

    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, rows.columns)
        for at, (number, text) in enumerate(rows.iter_rows(), 1):
            sheet.write_number(at, 0, number)
            sheet.write_string(at, 1, text)


def _threads(rows: pl.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for thread in rows.iter_slices(_THREAD_LEVELS):
            for number, text in thread.iter_rows():
                file.write(f'{{"id":{number},"text":{json.dumps(text)},"replies":[')
            file.write("]}" * len(thread) + "\n")


def _tweet(number: int, text: str) -> str:
    tweet = {"id_str": str(number), "created_at": "Mon Jun 10 09:00:00 +0000 2024"}
    return json.dumps({"tweet": tweet | {"full_text": text}}, indent=2) + ","


_MAKERS: dict[str, Maker] = {
    "comments.jsonl": pl.DataFrame.write_ndjson,
    "threads.jsonl": _threads,
    "comments.csv": pl.DataFrame.write_csv,
    "comments.parquet": pl.DataFrame.write_parquet,
    "comments.xlsx": _xlsx,
    "slack.zip": _zip,
    "slack.tar.gz": _tar,
    "wordpress.xml": _wrapped(
        '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel><item>',
        lambda number, text: (
            f"<wp:comment><wp:comment_id>{number}</wp:comment_id>"
            f"<wp:comment_content>{escape(escaped(text))}</wp:comment_content></wp:comment>"
        ),
        "</item></channel></rss>",
    ),
    "disqus.xml": _wrapped(
        "<disqus>",
        lambda number, text: (
            f'<post dsq:id="{number}"><message>{escape(escaped(text))}</message></post>'
        ),
        "</disqus>",
    ),
    "whatsapp.txt": _wrapped("", lambda number, text: f"3/14/25, 9:00 PM - Wren Ash: {text}"),
    "irc.log": _wrapped("", lambda number, text: f"[09:00:01] <wren> {' '.join(text.split())}"),
    "tweets.js": _wrapped("window.YTD.tweets.part0 = [", _tweet, "]"),
}
# An input, and the suffix of its output.
_PLAIN = ("comments.jsonl", "jsonl")
_RUNS = [
    *((name, "jsonl") for name in _MAKERS if name != "comments.csv"),
    *((f"comments.{suffix}", suffix) for suffix in ("csv", "parquet", "xlsx")),
    *(("comments.jsonl", suffix) for suffix in ("parquet", "xlsx")),
]


def print_growth(files: Files, comments: int, rounds: int, only: str = "") -> None:
    """`only` keeps the runs that have it in their name, beside the one on plain JSONL."""
    runs = [run for run in _RUNS if only in " to ".join(run) or run == _PLAIN]
    cases = {}
    for name, suffix in runs:
        usual = comments // _WORKBOOK_SHRINKAGE if "xlsx" in name + suffix else comments
        for times in (1, 10):
            source = _input(files, name, times * usual)
            command = [*HATEFILTER, "scan", str(source), "-o", str(files.folder / f"out.{suffix}")]
            cases[f"{name} to {suffix}, x{times}"] = Case(command, comments=times * usual)
    timings = time_cases(cases, rounds, files.folder / "output")
    plain_rate = timings[" to ".join(_PLAIN) + ", x10"].rate
    rows = []
    for run in map(" to ".join, runs):
        small, large = timings[f"{run}, x1"], timings[f"{run}, x10"]
        figures = [
            f"{cases[f'{run}, x1'].comments:,}",
            *(f"{each:.1f}" for each in (small.seconds, large.seconds)),
            f"{large.seconds / small.seconds:.1f}",
            *(f"{each:.0f}" for each in (small.megabytes, large.megabytes)),
            f"{large.megabytes / small.megabytes:.2f}",
            f"{large.rate / plain_rate:.2f}",
        ]
        rows.append([run, *figures])
    header = ["Seconds", "Tenfold", "Growth", "Peak MB", "Tenfold", "Growth", "Rate / JSONL"]
    print(markdown_table(["Run", "Comments", *header], rows))


def _input(files: Files, name: str, count: int) -> Path:
    path = files.folder / f"growth-{count}" / name
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        _MAKERS[name](repeated(files.comments["text"], count), path.with_name("unfinished"))
        path.with_name("unfinished").rename(path)
    return path
