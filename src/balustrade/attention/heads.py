"""Head names. `L2H3` is the third head of the second layer; an index counts layer by layer."""

from collections.abc import Iterable

from balustrade.errors import BalustradeError

# Names, or one string of them with commas between.
HeadNames = str | Iterable[str]


def head_names(layers: int, heads: int) -> list[str]:
    return [f"L{layer + 1}H{head + 1}" for layer in range(layers) for head in range(heads)]


def head_indices(chosen: HeadNames, layers: int, heads: int) -> list[int]:
    """The distinct indices of the chosen heads, in rising order."""
    known = {name: index for index, name in enumerate(head_names(layers, heads))}
    given = chosen.split(",") if isinstance(chosen, str) else chosen
    names = [name.strip().upper() for name in given if name.strip()]
    unknown = [name for name in names if name not in known]
    if unknown or not names:
        problem = f"unknown head {unknown[0]!r}" if unknown else "no head was named"
        raise BalustradeError(f"{problem}; this dump has L1H1 to L{layers}H{heads}")
    return sorted({known[name] for name in names})
