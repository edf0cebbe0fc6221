"""The libraries that a default install leaves out."""

import shlex
import sys
from dataclasses import dataclass
from importlib.util import find_spec

from hatefilter.errors import HatefilterError


@dataclass(frozen=True)
class Extra:
    name: str
    library: str
    purpose: str

    def require(self, error: type[HatefilterError]) -> None:
        if find_spec(self.library) is None:
            # A bare `pip` is another Python's, unless the environment is activated.
            raise error(
                f"{self.purpose} needs {self.library}. In the checkout, run: "
                f'{shlex.quote(sys.executable)} -m pip install ".[{self.name}]"'
            )
