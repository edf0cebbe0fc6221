"""The experiment of Rajput et al. (arXiv:2106.15537): its networks, embeddings and folds."""
