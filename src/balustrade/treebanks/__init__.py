"""Reference trees: their type, the readers of treebanks, and the parsers that make them."""
