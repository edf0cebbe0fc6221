"""Fit the weights that tell languages apart. They belong to no bundle."""
