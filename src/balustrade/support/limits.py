"""The limits on an input's size, and the default sizes that the commands and the config share."""

# An input past one of these limits is refused.
LINE_CHARACTERS = 4_000_000
TREE_DEPTH = 10_000
TREE_NODES = 200_000
"""The most words and phrases, together, that a tree may have."""
HEADS = 16_384
POSITIONS = 2048
ARRAY_VALUES = 1 << 28
"""The most values in one sentence's attention. That is 1,024 heads over 512 positions."""

MAX_LENGTH = 256
"""The default of `max_length`, in subwords. A longer sentence is skipped, and not refused."""
SELECTION_SENTENCES = 100
"""By default, heads are chosen on the first so many sentences, as in the paper."""
FITTING_SENTENCES = 200
EXPLORER_SENTENCES = 20
REPORT_SENTENCES = 600
PACKED_MB = 400
"""The most memory that a model on a CPU spends on copies of its weights in oneDNN's layout."""


def array_problem(heads: int, positions: int) -> str | None:
    """Return an error message if one sentence's attention would be past the limits."""
    if heads <= HEADS and positions <= POSITIONS and heads * positions**2 <= ARRAY_VALUES:
        return None
    return (
        f"{heads:,} heads over {positions:,} positions are past the limit of {HEADS:,} heads, "
        f"{POSITIONS:,} positions and {ARRAY_VALUES:,} values"
    )


def tree_problem(depth: int, nodes: int) -> str | None:
    """Return an error message if a tree is past the limits."""
    if depth > TREE_DEPTH:
        return f"the tree is nested past the limit of {TREE_DEPTH:,} levels"
    return f"the tree is past the limit of {TREE_NODES:,} nodes" if nodes > TREE_NODES else None
