"""Bytes to records and their text, whatever the container."""
