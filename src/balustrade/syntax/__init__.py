"""The reference tree, and its alignment with a model's words and subwords."""
