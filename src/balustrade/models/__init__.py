"""Loads a model, for attending, for its twins and for masking."""
