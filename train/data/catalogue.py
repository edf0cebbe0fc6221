"""The public sources: who made each, where it lives, and how it is converted."""

import re
from pathlib import Path

from train.recipe import Settings, load_toml

# A source leaves out the texts of those before it.
SOURCES = [
    Path(__file__).with_name(f"sources{kind}.toml")
    for kind in ("", "_harms", "_everyday", "_heated", "_languages")
]
_RAW = re.compile(r"https://raw\.githubusercontent\.com/([^/]+/[^/]+)/")


class CorpusSource(Settings, frozen=True):
    """The head of sources.toml explains the fields."""

    credit: str
    licence: str
    home: str
    files: dict[str, str | list[str]]
    query: str | None = None
    folder: str = "train"
    has_header: bool | dict[str, bool] = True
    escape: str | None = None
    optional: list[str] = []
    rows: int | None = None
    checksum: str | None = None
    sha256: dict[str, str] = {}

    def __post_init__(self) -> None:
        if not any(self.files.values()):
            raise ValueError("a source needs `files`")

    @property
    def page(self) -> str:
        """Where a reader can look at the files: a folder of raw files has no index."""
        return _RAW.sub(r"https://github.com/\1/tree/", self.home)

    def is_headed(self, table: str) -> bool:
        headed = self.has_header
        return headed if isinstance(headed, bool) else headed.get(table, True)


def load_sources(path: Path | None = None) -> dict[str, CorpusSource]:
    return {
        name: source
        for each in ([path] if path else SOURCES)
        for name, source in load_toml(each, dict[str, CorpusSource]).items()
    }
