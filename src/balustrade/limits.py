"""The most that an input may hold. Past these it is refused, before it can fill the memory.

The default sizes, which the commands, the library and the config share, are here too.
"""

LINE_CHARACTERS = 4_000_000
TREE_DEPTH = 10_000
TREE_NODES = 200_000
"""A tree's words and phrases together."""
HEADS = 16_384
POSITIONS = 2048
ARRAY_VALUES = 1 << 28
"""Of one sentence's attention: 1,024 heads over 512 positions."""

MAX_LENGTH = 256
"""The default of `max_length`, in subwords. A longer sentence is skipped, and not refused."""
SELECTION_SENTENCES = 100
"""By default, heads are chosen on the first so many sentences, as in the paper."""
FITTING_SENTENCES = 200
EXPLORER_SENTENCES = 20
REPORT_SENTENCES = 600
PACKED_MB = 400
"""The most that a model on a CPU spends on copies of its weights that multiply faster."""


def array_problem(heads: int, positions: int) -> str | None:
    if heads <= HEADS and positions <= POSITIONS and heads * positions**2 <= ARRAY_VALUES:
        return None
    return (
        f"{heads:,} heads over {positions:,} positions are past the limit of {HEADS:,} heads, "
        f"{POSITIONS:,} positions and {ARRAY_VALUES:,} values"
    )


def tree_problem(depth: int, nodes: int) -> str | None:
    if depth > TREE_DEPTH:
        return f"the tree is nested past the limit of {TREE_DEPTH:,} levels"
    return f"the tree is past the limit of {TREE_NODES:,} nodes" if nodes > TREE_NODES else None
