"""Bytes in and out: blocks, compression, encoding, files published whole."""
