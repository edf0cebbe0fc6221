"""What keeps the docs current. See `python -m docs.refresh --help`."""
