"""An attention head, and the names and patterns by which users choose heads."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from balustrade.support.errors import BalustradeError

# Names and patterns, or one string of them with commas between.
HeadNames = str | Iterable["str | Head"]

PATTERN = r"(?:(.+):)?[Ll]([1-9][0-9]*)(?:[Hh]([1-9][0-9]*))?"
# A signature names more heads than these by their number and a hash.
NAMED_HEADS = 8


@dataclass(frozen=True)
class Head:
    """`L2H3` is the third head of the second layer. In a pool it is `MODEL:L2H3`."""

    layer: int
    index: int
    """The head's number within its layer. Layers and heads count from 1."""
    model: str = ""

    def __str__(self) -> str:
        name = f"L{self.layer}H{self.index}"
        return f"{self.model}:{name}" if self.model else name


def all_heads(layers: int | Iterable[int], per_layer: int, model: str = "") -> list[Head]:
    """Return a model's heads, layer by layer. `layers` is their count, or their numbers."""
    numbers = range(1, layers + 1) if isinstance(layers, int) else layers
    return [Head(layer, index + 1, model) for layer in numbers for index in range(per_layer)]


def matching_heads(heads: Iterable[Head], pattern: str) -> list[Head]:
    """Return those of `heads` that a name such as `L3H2`, or a layer such as `L3`, stands for."""
    if not (match := re.fullmatch(PATTERN, pattern)):
        return []
    model, layer, index = match.groups(default="")
    in_layer = (h for h in heads if h.model.upper() == model.upper() and h.layer == int(layer))
    return [head for head in in_layer if not index or head.index == int(index)]


def choose_heads(heads: Sequence[Head], names: HeadNames) -> tuple[Head, ...]:
    """Return those of `heads` that are named, once each and in the order of `heads`."""
    given = names.split(",") if isinstance(names, str) else map(str, names)
    patterns = [name.strip() for name in given if name.strip()]
    if not patterns:
        raise BalustradeError(f"no head was named; {_available(heads)}")
    chosen: set[Head] = set()
    for pattern in patterns:
        if not (found := matching_heads(heads, pattern)):
            raise BalustradeError(f"unknown head {pattern!r}; {_available(heads)}")
        chosen.update(found)
    return tuple(head for head in heads if head in chosen)


def join_heads(heads: Iterable[Head]) -> str:
    """Return the heads as `--heads` takes them."""
    return ",".join(map(str, heads))


def short_names(heads: Sequence[Head]) -> str:
    """Return the heads as a signature names them."""
    names = join_heads(heads)
    return names if len(heads) <= NAMED_HEADS else f"{len(heads)}#{zlib.crc32(names.encode()):08x}"


def by_layer(heads: Iterable[Head]) -> dict[str, list[Head]]:
    """Return each layer's heads, by the layer's name: `L2`, or in a pool `MODEL:L2`."""
    layers: dict[str, list[Head]] = {}
    for head in heads:
        layers.setdefault(str(head).rpartition("H")[0], []).append(head)
    return layers


def _available(heads: Sequence[Head]) -> str:
    by_model = [list(own) for _, own in groupby(heads, key=lambda head: head.model)]
    ranges = " and ".join(f"{own[0]} to {own[-1]}" for own in by_model)
    return f"this dump has {ranges}" if len(by_model) == 1 else f"these dumps have {ranges}"
