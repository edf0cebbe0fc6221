"""What a format gives to the registry: a sniffer, a reader and a writer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, NamedTuple

from hatefilter.errors import HatefilterError, how_to_install
from hatefilter.formats.fields import Selection
from hatefilter.formats.lines import count_of, in_blocks, line_end_of
from hatefilter.formats.options import ReadOptions, WriteOptions
from hatefilter.formats.origin import Origin
from hatefilter.records.batch import Collector, Part, Reject
from hatefilter.records.results import Results
from hatefilter.records.table import Table
from hatefilter.streams.blocks import Blocks
from hatefilter.streams.destination import Write

SAMPLE_BYTES = 64 * 1024
_CACHED_READERS = 8


@dataclass(frozen=True)
class Head:
    """An input's first bytes: decompressed and, for a text format, in UTF-8."""

    content: bytes
    is_whole: bool
    options: ReadOptions
    suffix: str = ""
    origin: Origin = field(default_factory=Origin)
    # For an archive. Its members may be of any format, so whoever knows them all reads them.
    read_members: Callable[..., None] = lambda *arguments: None
    wants_bom: bool = False

    @property
    def sample(self) -> bytes:
        """Of a fixed length, so that no choice depends on how the bytes arrived."""
        first_line = self.content.partition(line_end_of(self.content))[0]
        return self.content[: len(first_line) + SAMPLE_BYTES]


class Reader(ABC):
    """Reads one input. It may refuse it as it is made, before any output."""

    table: Table | None = None  # set if the records are rows of cells, and not JSON objects
    has_parts = False  # then each batch names its part, which has a table of its own

    def __init__(self, head: Head) -> None:
        self.head = head

    @abstractmethod
    def read(self, blocks: Blocks, collector: Collector) -> None:
        """`blocks` begin with the head."""


class LineReader(Reader):
    """For a format that can be cut at line ends. Pickled, it is the plan for reading any block."""

    @property
    def can_be_cut(self) -> bool:
        return line_end_of(self.head.content) == b"\n"

    def read(self, blocks: Blocks, collector: Collector) -> None:
        self.read_from(1, blocks, collector)

    @abstractmethod
    def read_from(self, line: int, blocks: Blocks, collector: Collector) -> None:
        """`blocks` begin with a record on that line."""

    def read_block(self, line: int, content: bytes, collector: Collector) -> None:
        self.read_from(line, in_blocks(content), collector)

    def end_of_records(self, lines: bytes) -> int:
        """Of those that are surely whole."""
        return len(lines)

    def count_lines(self, lines: bytes) -> int:
        return count_of(b"\n", lines)

    def __reduce__(self) -> tuple[Any, ...]:
        head = self.head
        return _reopened, (type(self), head.sample, head.options, head.wants_bom)


@lru_cache(_CACHED_READERS)
def _reopened(kind: type[LineReader], sample: bytes, options: ReadOptions, bom: bool) -> Reader:
    return kind(Head(sample, False, options, wants_bom=bom))


class Written(NamedTuple):
    """What a format would not take as it was."""

    changed_cells: int = 0
    left_out: Mapping[int, Reject] = {}  # by their places among the results
    selection: Selection | None = None  # a printer's, with the names of `--fields` that it met


Printer = Callable[[Results], tuple[bytes, Written]]


class Writer(ABC):
    def __init__(self, write: Write, options: WriteOptions) -> None:
        self._write, self._options = write, options
        self._selection = Selection(options)

    @abstractmethod
    def begin(self, name: str, table: Table | None) -> None:
        """Called before each input's results."""

    def keep_types(self, typed_rows: object) -> None:  # noqa: B027
        """Called after `begin`, for a format with types of its own, which JSON would lose."""

    def printer(self) -> Printer | None:
        """What turns the present input's results into bytes for `append`, in any process.

        None where they must go to `write`, since they have no bytes of their own.
        """
        return None

    def append(self, content: bytes, written: Written) -> Written:
        if written.selection:
            self._selection.learn_from(written.selection)
        self._write(content)
        return written

    def write(self, results: Results) -> Written:
        printer = self.printer()
        assert printer
        return self.append(*printer(results))

    def finish(self) -> None:
        self._selection.check()


def begin_part(writer: Writer, part: Part) -> None:
    writer.begin(part.name, part.table)
    if part.typed_rows is not None:
        writer.keep_types(part.typed_rows)


@dataclass(frozen=True)
class Format:
    name: str
    reader: Callable[[Head], Reader]
    # A text format is told by `sniff`, a binary one by its `magic`; with neither, only by --from.
    sniff: Callable[[Head], bool] | None = None
    magic: bytes | None = None
    # On a live pipe: whether these first lines are all that the reader needs to start.
    can_start: Callable[[Head], bool] = lambda head: True
    writer: Callable[[Write, WriteOptions], Writer] | None = None  # None: it comes out as JSONL
    suffixes: tuple[str, ...] = ()
    # Further names for --from, and what each does to the options.
    presets: Mapping[str, Callable[[ReadOptions], ReadOptions]] = field(default_factory=dict)


@dataclass(frozen=True)
class Extra:
    """A library that a default install leaves out."""

    name: str
    library: str
    purpose: str

    def on_first_use(self, path: str, error: type[HatefilterError]) -> Callable[..., Any]:
        """A stand-in for the class at `module:name`, which imports the library."""

        def make(*arguments: Any) -> Any:
            if find_spec(self.library) is None:
                raise error(f"{self.purpose} needs {self.library}. {how_to_install(self.name)}")
            return resolve_name(path)(*arguments)

        return make
