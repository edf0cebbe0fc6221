"""Tell formats apart, and comment dumps from other files."""
