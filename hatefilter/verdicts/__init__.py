"""Numbers to decisions: the only place that flags, and the result fields."""
