"""Google's Perspective API, as its clients call it."""
