"""The error that users see, the checks that raise it, and the limits on the size of an input.

The default sizes, which the commands, the library and the config share, are here too.
"""

from collections.abc import Collection


class BalustradeError(Exception):
    """Bad input or a failed step. The message names the cause and needs no traceback."""


class NoTwinError(BalustradeError):
    """A model's context-free twin cannot be made."""


class StoppedError(BalustradeError):
    """Work was stopped from outside. Nothing is wrong with the input, so a second try may do."""


def cause(error: BaseException) -> str:
    """Return an exception's message without the error number and the repeated path."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def first_line(error: BaseException) -> str:
    """Return the start of a message that may run to pages."""
    return cause(error).strip().partition("\n")[0][:300]


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise BalustradeError(f"unknown {what} {value!r}; choose from: {', '.join(choices)}")


def check_version(path: object, found: object, supported: int) -> None:
    """Refuse a stored file that a later release wrote."""
    if found not in range(1, supported + 1):
        raise BalustradeError(
            f"{path}: has format version {found}, and this release reads up to {supported}. "
            "Upgrade balustrade."
        )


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
