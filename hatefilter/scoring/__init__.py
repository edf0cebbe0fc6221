"""Token ids to scores: the model bundle and onnxruntime."""
