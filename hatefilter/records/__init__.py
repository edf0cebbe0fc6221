"""A record, a batch, limits, and which of a record's strings its author wrote."""
