"""Loads a pretrained model or a translator, and reads its attention and hidden states."""
