"""Corpora, static BERT embeddings and the recipe for the shipped model."""
