"""Measure a bundle, and write its model card."""
