"""The multilingual transformer of `--recheck`."""
