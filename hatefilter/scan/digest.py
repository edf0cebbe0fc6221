"""The digest of the settings, by which a rerun knows that an output is still good."""

import hashlib

import msgspec

from hatefilter import __version__
from hatefilter.formats.json.raw import to_json
from hatefilter.scan.settings import ScanSettings

# These have fixed places below, but for the mode, which alone only chooses the threshold.
_PLACED_OPTIONS = {"mode", "threshold", "exact", "source", "explain"}
_PLACED_READING = ("text_fields", "records_path", "format", "encoding", "delimiter")


def settings_digest(model_id: str, settings: ScanSettings) -> str:
    """Stored state depends on this layout, so any other option counts only where it is given."""
    scoring = settings.scoring
    layout = {
        "reading": {name: getattr(settings.reading, name) for name in _PLACED_READING},
        "columns": {
            "threshold": scoring.threshold,
            "source": scoring.source,
            "spans": scoring.explain,
        },
        "exact": scoring.exact,
        "only": settings.only,
        "to": settings.to,
        "raw_cells": settings.raw_cells,
    }
    further = {
        "no_header": settings.reading.no_header,
        "bom": settings.bom,
        "fields": settings.own_fields,
        "seen": settings.seen,
    }
    layout |= {name: value for name, value in further.items() if value}
    if msgspec.to_builtins(scoring).keys() - _PLACED_OPTIONS:
        layout["scoring"] = scoring
    return hashlib.sha256(to_json([__version__, model_id, layout])).hexdigest()[:16]
