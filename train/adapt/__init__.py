"""Fine-tune a bundle on the labels of one community."""
