"""Audits: a stratified sample of all records, and what its marks say of the whole."""
