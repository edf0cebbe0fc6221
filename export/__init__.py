"""Turn a trained Keras model into a verified bundle."""
