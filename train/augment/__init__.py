"""Variations on the training texts, and sentences written for training."""
