"""A community's own block and allow rules, as `--rules` reads them."""
