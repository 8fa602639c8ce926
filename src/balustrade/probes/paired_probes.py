"""Compares two sources by probes, which both fit on the same disjoint draws of the sentences."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.heads import HeadNames, choose_heads
from balustrade.probes.fitter import AnyFitter, fitter_of
from balustrade.probes.kinds import ATTENTION, PROBE, STATES
from balustrade.probes.parser import FittedParser
from balustrade.scoring.comparison import Comparison, SharedSentences, of_one_shape
from balustrade.scoring.counts import resampled_measures
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.scores import Scores, warn_if_few
from balustrade.scoring.significance import changes_over_draws
from balustrade.support.errors import BalustradeError

# Two draws say too little about their variance for the test to keep its level.
FEWEST_DRAWS, MOST_DRAWS = 3, 5


@dataclass(frozen=True)
class _Plan:
    """Sentences, by their indices in the sources."""

    draws: list[list[int]]
    scored: list[int]

    @property
    def unseen(self) -> NDArray[np.bool]:
        """Draws x scored sentences."""
        return np.array([np.isin(self.scored, draw, invert=True) for draw in self.draws])


def compare_probes(
    shared: SharedSentences, first: int, heads: HeadNames | None, on: str = ATTENTION
) -> Comparison:
    """Fit on draws of `first` sentences, and score each sentence by the probes that did not see it.

    Two models of one shape also get probes on each layer alone.
    """
    plan, (a, b) = _plan(shared, first), shared.scorers
    fitters = [fitter_of(scorer, on) for scorer in shared.scorers]  # both are checked at once
    depths = {scorer.source.states_shape[0] for scorer in shared.scorers}
    with_layers = of_one_shape(a, b) and (on != STATES or len(depths) == 1)
    (of_a, draws_a, layers), (of_b, draws_b, _) = (
        _heldout(*side, plan, heads, with_layers)
        for side in zip(shared.scorers, fitters, shared.gold, strict=True)
    )
    warn_if_few(count := len(plan.scored))
    in_a, in_b = (np.transpose([each.resampled() for each in own]) for own in (of_a, of_b))
    by_draw = draws_a - draws_b
    (overall,) = changes_over_draws(["overall"], in_a[:, :1], in_b[:, :1], by_draw[:, :1], count)
    changes = []
    if layers:
        changes = changes_over_draws(layers, in_a[:, 1:], in_b[:, 1:], by_draw[:, 1:], count)
    comparison = shared.comparison(PROBE, of_a[0], of_b[0], plan.scored)
    return replace(
        comparison,
        tested=overall.difference,
        by_layer=changes,
        draws=by_draw[:, 0].tolist(),
        fitted_on=len(plan.draws[0]),
        on=on,
    )


def _plan(shared: SharedSentences, first: int) -> _Plan:
    data_split = shared.data_split.checked(shared.scorers[0])
    trainable = _shuffled(data_split.trainable)
    if (size := min(first, len(trainable) // FEWEST_DRAWS)) < 1:
        raise BalustradeError(
            f"`first` is {first}, and there are {len(trainable)} sentences to fit on: "
            f"probes need {FEWEST_DRAWS} draws of one sentence or more"
        )
    count = min(MOST_DRAWS, len(trainable) // size)
    draws = [trainable[number * size : (number + 1) * size] for number in range(count)]
    return _Plan(draws, _shuffled(data_split.testable))


def _shuffled(sentences: Iterable[GoldSentence]) -> list[int]:
    """Order the indices by hashes of their trees, so that the treebank's order does not matter."""
    copies: Counter[str] = Counter()
    hashes = {}
    for gold in sentences:
        copies[gold.key] += 1  # keeps the copies of one tree apart
        hashes[gold.index] = hashlib.blake2b(f"{gold.key} {copies[gold.key]}".encode()).digest()
    return sorted(hashes, key=hashes.__getitem__)


def _heldout(
    scorer: Scorer,
    fitter: AnyFitter,
    gold: dict[int, GoldSentence],
    plan: _Plan,
    heads: HeadNames | None,
    with_layers: bool,
) -> tuple[list[Scores], NDArray[np.float64], list[str]]:
    """Fit the whole probe, and then any layers' probes, on each draw.

    Return their scores over all draws, draws x probes of main scores, and the layers' names.
    """
    source, protocol, name = scorer.source, scorer.protocol, scorer.references.name
    chosen = None if heads is None else choose_heads(source.heads, heads)
    probes: list[list[FittedParser]] = []
    for draw in plan.draws:
        sentences = [gold[index] for index in draw]
        layers = fitter.by_layer(sentences, name) if with_layers else {}
        probes.append([fitter.probe(sentences, name, chosen), *layers.values()])
        fitter.forget()
    scores = scorer.score([gold[i] for i in plan.scored], [p for own in probes for p in own])
    unseen, means = plan.unseen, []
    for own in zip(*probes, strict=True):
        fitted_on = f"{len(own)} draws of {len(plan.draws[0])} of {name}"
        fields = own[0].signature(source) | {"weights": None, "fitted on": fitted_on}
        if own[0].on == STATES:  # each draw chooses its own layer
            fields["layer"] = ",".join(dict.fromkeys(str(probe.layer) for probe in own))
        mean = Scores.mean([scores[probe] for probe in own], unseen)
        means.append(replace(mean, signature=scorer.signature(fields, mean.scored.digest)))
    by_draw = [
        [resampled_measures(protocol, scores[p].counts, held)[protocol.headline][0] for p in own]
        for own, held in zip(probes, unseen, strict=True)
    ]
    return means, np.array(by_draw), [*layers]
