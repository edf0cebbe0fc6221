"""Bytes to records and back: a registry, and each format's sniffer, reader and writer."""
