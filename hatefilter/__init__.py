"""An offline hate-speech filter for comment dumps."""

from typing import TYPE_CHECKING

from hatefilter.errors import HatefilterError, MalformedRecordWarning

if TYPE_CHECKING:
    from hatefilter.api import Filter, Scorer

__version__ = "0.3.0"
__all__ = ["Filter", "HatefilterError", "MalformedRecordWarning", "Scorer", "__version__"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `hatefilter --help` need not load onnxruntime and polars.
    if name in ("Filter", "Scorer"):
        from hatefilter import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
