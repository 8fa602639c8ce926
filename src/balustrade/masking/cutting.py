"""Runs a task's sentences intact, with their arcs cut, and with the arcs' controls cut."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from balustrade.errors import BalustradeError
from balustrade.masking.cuts import LENGTHS, Costs, CutConditions, CutSentence
from balustrade.masking.matching import (
    Match,
    Pair,
    content_words,
    match_arcs,
    short_arcs,
    shortest_arc,
)
from balustrade.masking.task import Task
from balustrade.statistics.estimates import FEWEST_SENTENCES

# The pairs of words that one pass cuts.
Cut = frozenset[Pair]
# A sentence's arcs, by their relation or their range of lengths.
Groups = dict[str, list[Match]]


class Cutting:
    """The sentences of one test. They are independent, so several jobs can share them."""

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

        def costs(own: Sequence[Match]) -> Costs:
            arcs, controls = _cuts(own)
            return Costs(len(own), losses[arcs] - intact, losses[controls] - intact)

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
