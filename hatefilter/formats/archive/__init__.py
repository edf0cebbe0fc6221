"""zip and tar archives, whose members are read as inputs of their own."""
