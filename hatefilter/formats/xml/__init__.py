"""XML, read as a stream with entities and external references off."""
