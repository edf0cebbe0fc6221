"""The commands: thin, and quick to import."""
