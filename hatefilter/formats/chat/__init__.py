"""Chat logs: each message becomes a record with `time`, `author` and `text`."""
