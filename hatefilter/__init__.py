"""An offline hate-speech filter for comment dumps."""

from typing import TYPE_CHECKING

from hatefilter.errors import HatefilterError, MalformedRecordWarning

if TYPE_CHECKING:
    from hatefilter.library.filter import Filter
    from hatefilter.verdicts.scorer import Scorer

__version__ = "0.2.0"
__all__ = ["Filter", "HatefilterError", "MalformedRecordWarning", "Scorer", "__version__"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `hatefilter --help` need not load onnxruntime and polars.
    if name == "Filter":
        from hatefilter.library.filter import Filter

        return Filter
    if name == "Scorer":
        from hatefilter.verdicts.scorer import Scorer

        return Scorer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
