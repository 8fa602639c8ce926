"""Runs a task intact, with the chosen heads masked, and with each control set masked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from balustrade.attention.heads import Head, matching_heads
from balustrade.errors import BalustradeError, check_choice
from balustrade.masking.controls import HeadSet, most_diagonal, random_sets
from balustrade.masking.effects import Conditions, Mask, Role, Trial
from balustrade.masking.task import Task


@dataclass(frozen=True)
class Design:
    """Which heads are masked, how, and against how many random sets."""

    heads: Sequence[str]
    """Names such as `L1H2`, or layers such as `L3`."""
    mask: Mask
    random_sets: int
    seed: int

    def __post_init__(self) -> None:
        check_choice("mask", self.mask, get_args(Mask))
        if not self.heads:
            raise BalustradeError("no head was named")
        if self.random_sets < 0:
            raise BalustradeError(f"`random_sets` is {self.random_sets}; give 0 or more")


class Trials:
    """The trials of one test. They are independent, so several jobs can share them."""

    def __init__(self, task: Task, design: Design) -> None:
        self._task, self._mask = task, design.mask
        self._chosen = _named_heads(task, design.heads)
        self._random = random_sets(task.layers.heads, self._chosen, design.random_sets, design.seed)
        self._conditions = Conditions(
            task.model, task.material, design.mask, task.measure, len(task.items), task.skipped
        )

    def __len__(self) -> int:
        return len(self._random) + 3

    def run(self, share: int = 0, shares: int = 1) -> Iterator[Trial]:
        """Yield every trial; or those of one of several shares, which count from 0."""
        for number in range(share, len(self), shares):
            role, heads = self._set(number)
            with self._task.layers.masked(heads, self._mask):
                measured = self._task.run()
            if not np.isfinite(measured.values["loss"]).all():
                raise BalustradeError(f"{self._task.model}: its loss is not a finite number")
            values = {measure: each.tolist() for measure, each in measured.values.items()}
            yield Trial(
                self._conditions, number, role, [*map(str, heads)], values, measured.paradigms
            )

    def _set(self, number: int) -> tuple[Role, HeadSet]:
        match number:
            case 0:
                return "intact", ()
            case 1:
                return "chosen", self._chosen
            case 2:
                diagonals = zip(self._task.layers.heads, self._task.diagonals().flat, strict=True)
                return "diagonal", most_diagonal(dict(diagonals), len(self._chosen))
            case _:
                return "random", self._random[number - 3]


def _named_heads(task: Task, names: Sequence[str]) -> HeadSet:
    heads, named = task.layers.heads, set[Head]()
    for name in names:
        if not (found := matching_heads(heads, name)):
            raise BalustradeError(
                f"unknown head {name!r}; {task.model} has {heads[0]} to {heads[-1]}"
            )
        named.update(found)
    return tuple(head for head in heads if head in named)
