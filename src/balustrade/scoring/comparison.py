"""Compares two systems on the sentences that both can score."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NotRequired, TypedDict

import numpy as np

from balustrade.attention.heads import by_layer, matching_heads
from balustrade.errors import BalustradeError
from balustrade.induction.parser import Parser
from balustrade.protocols.metric import TITLES, Floats
from balustrade.scoring.counts import SentenceCounts, count_sentence
from balustrade.scoring.division import after
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.measures import resampled_measures
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.scores import Scores, warn_if_few
from balustrade.scoring.sides import Side
from balustrade.statistics.estimates import Change, Difference
from balustrade.statistics.max_t import corrected_changes
from balustrade.statistics.summaries import Interval, PairedTest, ScoresSummary
from balustrade.threads import ordered_map

log = logging.getLogger(__name__)


class ChangeSummary(TypedDict):
    a: float
    b: float
    difference: float
    interval: Interval
    p_value: float


class ComparisonSummary(PairedTest):
    measure: str
    protocol: str
    skipped: int
    a: ScoresSummary
    b: ScoresSummary
    by_layer: NotRequired[dict[str, ChangeSummary]]
    by_head: NotRequired[dict[str, ChangeSummary]]


@dataclass(frozen=True, repr=False)
class Comparison:
    titles: tuple[str, str]
    a: Scores
    b: Scores
    """Both are on the sentences that both could score."""
    tested: Difference
    """A - B, in the protocol's main measure."""
    by_layer: list[Change]
    by_head: list[Change]
    """Both are empty, unless the sides are two models of one shape. Probes have no `by_head`."""

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"{TITLES[self.a.protocol.headline]} {self.a.value():.1%} - {self.b.value():.1%} = "
            f"{self.difference:+.1%} [{low:+.1%}, {high:+.1%}], p = {self.p_value:.3f}, "
            f"under {self.a.protocol.name}, on {self.sentences} sentences"
        )

    @property
    def difference(self) -> float:
        return self.tested.value

    @property
    def interval(self) -> Interval:
        return self.tested.interval

    @property
    def p_value(self) -> float:
        return self.tested.p_value

    @property
    def sentences(self) -> int:
        return self.a.sentences

    @property
    def skipped(self) -> int:
        return self.a.skipped

    def summary(self) -> ComparisonSummary:
        """Return what `balustrade compare --json` prints."""
        summary: ComparisonSummary = {
            "difference": self.difference,
            "interval": self.interval,
            "p_value": self.p_value,
            "sentences": self.sentences,
            "skipped": self.skipped,
            "measure": self.a.protocol.headline,
            "protocol": self.a.protocol.name,
            "a": self.a.summary(),
            "b": self.b.summary(),
        }
        if self.by_layer:
            summary["by_layer"] = {each.name: _summary(each) for each in self.by_layer}
        if self.by_head:
            summary["by_head"] = {each.name: _summary(each) for each in self.by_head}
        return summary


def _summary(change: Change) -> ChangeSummary:
    tested = change.difference
    return {
        "a": change.a,
        "b": change.b,
        "difference": tested.value,
        "interval": tested.interval,
        "p_value": tested.p_value,
    }


def compare_sides(a: Side, b: Side, skip: int = 0) -> Comparison:
    """Both sides have the same protocol, and the same reference."""
    in_a, in_b = shared_sentences(a.scorer, b.scorer, skip)
    skipped = max(len(side.scorer.source) for side in (a, b)) - len(in_a)
    scores_a, scores_b = _scores(a, in_a, skipped), _scores(b, in_b, skipped)
    warn_if_few(len(in_a))
    layer_changes: list[Change] = []
    head_changes: list[Change] = []
    by_methods = isinstance(a.parser, Parser) and isinstance(b.parser, Parser)
    if by_methods and of_one_shape(a.scorer, b.scorer):
        heads = a.scorer.source.heads
        layers = [*by_layer(heads)]
        names, count = [*layers, *map(str, heads)], len(layers)
        of_a, of_b = _own_scores(a, in_a, names), _own_scores(b, in_b, names)
        layer_changes = corrected_changes(layers, of_a[:, :count], of_b[:, :count], len(in_a))
        head_changes = corrected_changes(names[count:], of_a[:, count:], of_b[:, count:], len(in_a))
    tested = scores_a.minus(scores_b)
    return Comparison((a.title, b.title), scores_a, scores_b, tested, layer_changes, head_changes)


def shared_sentences(
    a: Scorer, b: Scorer, skip: int
) -> tuple[list[GoldSentence], list[GoldSentence]]:
    ours, theirs = ({gold.index: gold for gold in scorer.gold()} for scorer in (a, b))
    if not (shared := [index for index in ours if index in theirs]):
        raise BalustradeError(
            f"{a.source.title} and {b.source.title} have no scored sentence in common"
        )
    if len(shared) < max(len(ours), len(theirs)):
        log.warning(
            "comparing the %d sentences that both scored, of %d and %d",
            *map(len, (shared, ours, theirs)),
        )
    if any(ours[index].leaves.word_of != theirs[index].leaves.word_of for index in shared):
        log.warning(
            "the two sides' trees have different leaves, which by itself changes a score. "
            "Models with different subwords have the same leaves under the protocol standard."
        )
    kept = list(after(shared, skip))
    return [ours[index] for index in kept], [theirs[index] for index in kept]


def _scores(side: Side, sentences: Sequence[GoldSentence], skipped: int) -> Scores:
    scores = side.scorer.score(sentences, [side.parser])[side.parser]
    if scores.blind:
        log.warning("%s: %s", side.title, scores.blind)
    return replace(scores, skipped=skipped)


def of_one_shape(a: Scorer, b: Scorer) -> bool:
    """Whether each is one model, and both have the same layers and heads."""
    return len(a.source.members) == len(b.source.members) == 1 and a.source.heads == b.source.heads


def _own_scores(side: Side, sentences: Sequence[GoldSentence], names: Sequence[str]) -> Floats:
    """Return (1 + resamples) x names: the score of each layer's or head's own trees."""
    scorer, parser, protocol = side.scorer, side.parser, side.scorer.protocol
    assert isinstance(parser, Parser)
    groups = [scorer.source.indices(matching_heads(scorer.source.heads, name)) for name in names]

    def count(gold: GoldSentence) -> list[SentenceCounts]:
        evidence = parser.evidence(scorer.attention(gold))
        return [count_sentence(gold, evidence.tree(heads), protocol)[0] for heads in groups]

    rows = ordered_map(count, sentences, scorer.threads)
    tables = np.stack([np.array(row, np.int32) for row in rows], axis=1)
    return np.column_stack([resampled_measures(protocol, t)[protocol.headline] for t in tables])
