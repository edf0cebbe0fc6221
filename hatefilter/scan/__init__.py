"""Runs: inputs through the model to outputs, alone, by the folder or on a cluster."""
