"""Find the known words behind a misspelt, disguised or run-together one."""
