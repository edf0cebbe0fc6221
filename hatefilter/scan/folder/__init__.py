"""`--output-dir`: an output for each input, made here or on a cluster."""
