"""JSONL and JSON documents."""
