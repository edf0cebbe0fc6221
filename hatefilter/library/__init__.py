"""The command's verdicts for Python programs."""
