"""Reference trees: their readers, and their alignment with subwords."""
