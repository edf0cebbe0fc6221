"""The libraries that a default install leaves out."""

from dataclasses import dataclass
from importlib.util import find_spec

from hatefilter.errors import HatefilterError, how_to_install


@dataclass(frozen=True)
class Extra:
    name: str
    library: str
    purpose: str

    def require(self, error: type[HatefilterError]) -> None:
        if find_spec(self.library) is None:
            raise error(f"{self.purpose} needs {self.library}. {how_to_install(self.name)}")
