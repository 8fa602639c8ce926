"""Runs a model's task intact, with heads masked or arcs cut, and with each control."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import get_args

import numpy as np
import torch
from torch import Tensor

from balustrade.attention.heads import Head, matching_heads
from balustrade.attention.settings import Identity, ModelSettings
from balustrade.interventions.cuts import (
    LENGTHS,
    CutConditions,
    CutCosts,
    CutSentence,
    Match,
    Pair,
    content_words,
    match_arcs,
    short_arcs,
    shortest_arc,
)
from balustrade.interventions.effects import (
    HeadSet,
    Mask,
    MaskingConditions,
    Role,
    Trial,
    most_diagonal,
    random_sets,
)
from balustrade.interventions.material import Material
from balustrade.interventions.tasks import NEEDS_TARGET, Task, TranslationTask
from balustrade.models.loading import GivenModel, identity_of, open_network
from balustrade.nmt.translator import Translator
from balustrade.scoring.bootstrap import FEWEST_SENTENCES
from balustrade.support.errors import BalustradeError, check_choice

# The pairs of words that one pass cuts.
Cut = frozenset[Pair]
# A sentence's arcs, by their relation or their range of lengths.
Groups = dict[str, list[Match]]


@contextmanager
def open_task(
    given: GivenModel,
    settings: ModelSettings,
    material: Material,
    device: str,
    threads: int | None,
    check: Callable[[Identity], None] | None = None,
) -> Iterator[Task]:
    """Load the model, and yield the task that suits it and the material.

    `check` may refuse the model, as a parser does with one that it was not fitted on.
    """
    name = settings.model
    with open_network(given, settings, device, threads, output_layer=True) as network:
        if check:
            check(identity_of(network, name))
        if not isinstance(network, Translator):
            # Imported here, since it loads transformers.
            from balustrade.interventions.pretrained_tasks import pretrained_task

            yield pretrained_task(network, material)
        elif material.kind != "bitext":
            raise BalustradeError(f"{name}: {NEEDS_TARGET}")
        else:
            yield TranslationTask(network, name, material)


@dataclass(frozen=True)
class MaskingDesign:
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


class MaskingTrials:
    """Runs a task with each set of heads masked. Several jobs can share the trials."""

    def __init__(self, task: Task, design: MaskingDesign) -> None:
        self._task, self._mask = task, design.mask
        self._chosen = _named_heads(task, design.heads)
        self._random = random_sets(task.layers.heads, self._chosen, design.random_sets, design.seed)
        self._conditions = MaskingConditions(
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


class CuttingTrials:
    """Runs a task with each sentence's arcs cut. Several jobs can share the sentences."""

    def __init__(self, task: Task, seed: int) -> None:
        self._task, generator = task, random.Random(seed)
        shortest = shortest_arc(task.causal)
        found = [match_arcs(tree, task.causal, generator) for tree in task.trees]
        self._matches, self._unmatched = zip(*found, strict=True)
        if not any(self._matches):
            raise BalustradeError(
                f"{task.material}: has no arc to cut. That takes two related words that are "
                f"{shortest} or more places apart, and a like pair of other words."
            )
        self._relations = _groups(self._matches, lambda match: match.relation)
        self._lengths = _groups(self._matches, _length_range)
        by_tags = any(map(content_words, task.trees))
        too_short = sum(short_arcs(tree, task.causal) for tree in task.trees)
        self._conditions = CutConditions(
            task.model, task.material, by_tags, task.skipped, shortest, too_short
        )

    def __len__(self) -> int:
        return len(self._matches)

    def run(self, share: int = 0, shares: int = 1) -> Iterator[CutSentence]:
        """Yield every sentence; or those of one of several shares, which count from 0."""
        return map(self._sentence, range(share, len(self), shares))

    def _sentence(self, number: int) -> CutSentence:
        matches = self._matches[number]
        relations, lengths = self._relations[number], self._lengths[number]
        groups = [[], matches, *relations.values(), *lengths.values()]
        losses = self._losses(number, [cut for each in groups for cut in _cuts(each)])
        intact = losses[frozenset()]

        def costs(own: Sequence[Match]) -> CutCosts:
            arcs, controls = _cuts(own)
            return CutCosts(len(own), losses[arcs] - intact, losses[controls] - intact)

        return CutSentence(
            self._conditions,
            number,
            int(self._task.subwords[number]),
            intact,
            self._unmatched[number],
            costs(matches),
            {name: costs(each) for name, each in relations.items()},
            {name: costs(each) for name, each in lengths.items()},
        )

    def _losses(self, number: int, cuts: Sequence[Cut]) -> dict[Cut, float]:
        """Return the sentence's loss under each cut. Equal cuts share a pass."""
        task, distinct = self._task, list(dict.fromkeys(cuts))
        # The model reads a word with spaces in it as several.
        words = [word for word, text in enumerate(task.trees[number].words) for _ in text.split()]
        word_of = torch.tensor(
            [-1 if each is None else words[each] for each in task.word_of(number)]
        )
        cells = torch.stack([forbidden_cells(cut, word_of, task.causal) for cut in distinct])
        losses = task.cut_losses(number, cells)
        if not np.isfinite(losses).all():
            raise BalustradeError(f"{task.model}: its loss is not a finite number")
        return dict(zip(distinct, losses.tolist(), strict=True))


def forbidden_cells(cut: Cut, word_of: Tensor, causal: bool) -> Tensor:
    """Return positions x positions: where a cut forbids attention. Special tokens have word -1."""
    cells = torch.zeros(len(word_of), len(word_of), dtype=torch.bool)
    for first, last in cut:
        earlier, later = word_of == first, word_of == last
        if causal:  # the position before the later word predicts it
            later = later | later.roll(-1)
        cells |= later[:, None] & earlier
    return cells | cells.T


def _cuts(matches: Sequence[Match]) -> tuple[Cut, Cut]:
    return frozenset(each.arc for each in matches), frozenset(each.control for each in matches)


def _length_range(match: Match) -> str:
    return [name for name, shortest in LENGTHS.items() if shortest <= match.length][-1]


def _groups(sentences: Sequence[list[Match]], name_of: Callable[[Match], str]) -> list[Groups]:
    """Return each sentence's arcs by name, for the names that enough sentences have for a test."""
    counts = Counter(name for matches in sentences for name in {*map(name_of, matches)})
    # One name for all, as in a treebank without relations, would only repeat the main test.
    tested = {name for name in counts if counts[name] >= FEWEST_SENTENCES and len(counts) > 1}
    return [
        {
            name: [each for each in matches if name_of(each) == name]
            for name in sorted(tested.intersection(map(name_of, matches)))
        }
        for matches in sentences
    ]
