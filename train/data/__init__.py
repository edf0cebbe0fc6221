"""Labelled and unlabelled texts: where they come from, and how they are read."""
