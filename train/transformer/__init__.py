"""The teacher: its training, and its quantised forms for scoring and for `--recheck`."""
