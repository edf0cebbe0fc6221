"""Bounds that keep memory flat on any input. docs/formats.md explains them."""

RECORD_BYTES = 16 * 1024 * 1024
NESTING = 200
# What `--rejects` keeps of a record that is over the size limit.
KEPT_OF_OVERSIZED = 64 * 1024

TOO_LARGE = f"larger than the limit of {RECORD_BYTES >> 20} MB a record"
TOO_DEEP = f"nested deeper than the limit of {NESTING} levels"
