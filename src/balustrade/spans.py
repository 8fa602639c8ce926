"""The span, in which extracted and reference trees meet."""

# The first and the last leaf, both included, counted from 0.
Span = tuple[int, int]
