"""The Transformer translator: model, batches, training and decoding."""
