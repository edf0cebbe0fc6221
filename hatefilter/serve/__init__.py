"""The HTTP routes: a thin layer over `verdicts`."""
