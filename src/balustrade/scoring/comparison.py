"""Compares two systems on the sentences that both can score."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from balustrade.attention.heads import by_layer, matching_heads
from balustrade.attention.source import contrasting_names, made_differently
from balustrade.induction.parser import AnyParser, Parser
from balustrade.induction.protocols import TITLES, Floats, Protocol
from balustrade.scoring.bootstrap import Change, Difference, Interval
from balustrade.scoring.counts import SentenceCounts, count_sentence, resampled_measures
from balustrade.scoring.given import GivenTrees, WordsWithoutAttention
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import DataSplit, Scorer
from balustrade.scoring.scores import Scores, warn_if_few
from balustrade.scoring.significance import corrected_changes
from balustrade.support.errors import BalustradeError
from balustrade.support.threads import ordered_map
from balustrade.treebanks.reference import References

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ComparedSystem:
    """One of the two systems that are compared: a parser, and the scorer of its sentences."""

    scorer: Scorer
    parser: AnyParser

    @classmethod
    def of_trees(
        cls, trees: References, references: References, protocol: Protocol, max_length: int
    ) -> Self:
        """Return the system that another parser's trees make. One thread looks them up."""
        parser, source = (
            GivenTrees(trees, references, protocol),
            WordsWithoutAttention(references, trees.title),
        )
        return cls(Scorer(source, parser.references, protocol, max_length, threads=1), parser)

    @property
    def title(self) -> str:
        return self.scorer.source.title


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`: two systems, A and B, and the paired test of A - B."""

    names: tuple[str, str]
    """The names of the two models, or of the two files."""
    made_differently: dict[str, tuple[str, str]]
    """The settings in which two dumps differ, such as `sink`, with A's value and B's."""
    method: str
    """`probe`, a method's name, or nothing if both sides are trees."""
    a: Scores
    b: Scores
    """`a` and `b` are the scores on the sentences that both could score."""
    tested: Difference
    """A - B, in the protocol's main measure."""
    by_layer: list[Change] = field(default_factory=list)
    by_head: list[Change] = field(default_factory=list)
    """These two are empty unless A and B are models of one shape. Probes have no `by_head`."""
    draws: list[float] = field(default_factory=list)
    """For probes: the difference that each draw of trees gave."""
    fitted_on: int = 0
    """The number of trees in a draw."""
    on: str = "attention"
    """What the probes read."""

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"{self.caution} {self.names[0]} minus {self.names[1]}: "
            f"{TITLES[self.a.protocol.headline]} {self.a.value():.1%} - {self.b.value():.1%} = "
            f"{self.difference:+.1%} [{low:+.1%}, {high:+.1%}], p = {self.p_value:.3f}, "
            f"under {self.a.protocol.name}, on {self.sentences} sentences"
        ).strip()

    @property
    def caution(self) -> str:
        """A sentence that says how the dumps were made differently, or nothing."""
        unlike = [f"{key} (A: {a}; B: {b})" for key, (a, b) in self.made_differently.items()]
        return f"The dumps differ in {', '.join(unlike)}." if unlike else ""

    @property
    def overall(self) -> Change:
        return Change("overall", self.a.value(), self.b.value(), self.tested)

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

    def summary(self) -> dict[str, Any]:
        """Return what `balustrade compare --json` prints."""
        summary: dict[str, Any] = {
            "made_differently": self.made_differently,
            "names": self.names,
            "difference": self.difference,
            "interval": self.interval,
            "p_value": self.p_value,
            "sentences": self.sentences,
            "skipped": self.skipped,
            "method": self.method,
            "fitted_on": self.fitted_on,
            "draws": self.draws,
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

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for the whole, each layer and each head: `a`, `b` and the `difference`."""
        import pandas as pd  # slow to import

        levels = {"overall": [self.overall], "layer": self.by_layer, "head": self.by_head}
        rows = {
            each.name: (level, each.a, each.b, *astuple(each.difference))
            for level, changes in levels.items()
            for each in changes
        }
        columns = ["level", "a", "b", "difference", "low", "high", "p_value"]
        return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("name")


def _summary(change: Change) -> dict[str, Any]:
    tested = change.difference
    return {
        "a": change.a,
        "b": change.b,
        "difference": tested.value,
        "interval": tested.interval,
        "p_value": tested.p_value,
    }


@dataclass(frozen=True)
class SharedSentences:
    """The sentences that two scorers of one protocol and one reference can both score."""

    scorers: tuple[Scorer, Scorer]
    gold: tuple[dict[int, GoldSentence], dict[int, GoldSentence]]
    """Each side's sentences with their references, by their indices."""
    data_split: DataSplit
    """The shared sentences that may be used, with A's leaves."""
    left_out: int

    @classmethod
    def of(cls, a: Scorer, b: Scorer, skip: int, seen: Collection[str]) -> Self:
        """Leave out the first `skip`, and the trees whose hashes are `seen`."""
        read = a.gold()
        ours, theirs = ({gold.index: gold for gold in each} for each in (read, b.gold()))
        if not (shared := [gold for index, gold in ours.items() if index in theirs]):
            raise BalustradeError(
                f"{a.source.title} and {b.source.title} have no scored sentence in common"
            )
        if len(shared) < max(len(ours), len(theirs)):
            log.warning(
                "comparing the %d sentences that both scored, of %d and %d",
                *map(len, (shared, ours, theirs)),
            )
        if any(gold.leaves.word_of != theirs[gold.index].leaves.word_of for gold in shared):
            log.warning(
                "the two sides' trees have different leaves, which by itself changes a score. "
                "Models with different subwords have the same leaves under the protocol standard."
            )
        skipped = max(len(a.source), len(b.source)) - len(shared)
        kept = DataSplit(shared, skipped, None).unseen(seen, skip)
        data_split = DataSplit(kept, skipped, read.heldout_part)
        return cls((a, b), (ours, theirs), data_split, len(shared) - len(kept))

    def comparison(self, method: str, a: Scores, b: Scores, scored: Sequence[int]) -> Comparison:
        """Compare the two sides' scores of the `scored` sentences, and give each its baseline."""
        tested = []
        for scorer, gold, scores in zip(self.scorers, self.gold, (a, b), strict=True):
            if scores.blind:
                log.warning("%s: %s", scorer.source.title, scores.blind)
            scores = self.data_split.counted(scorer.with_test([gold[i] for i in scored], scores))
            tested.append(replace(scores, left_out=scores.left_out + self.left_out))
        sources = [scorer.source for scorer in self.scorers]
        names, unlike = contrasting_names(*sources), made_differently(*sources)
        return Comparison(names, unlike, method, tested[0], tested[1], a.minus(b))


def compare_systems(
    a: ComparedSystem, b: ComparedSystem, skip: int = 0, seen: Collection[str] = ()
) -> Comparison:
    """Test the difference between two systems that have the same protocol and reference."""
    shared = SharedSentences.of(a.scorer, b.scorer, skip, seen)
    scored = [gold.index for gold in shared.data_split.sentences]
    in_a, in_b = ([own[index] for index in scored] for own in shared.gold)
    of_a, of_b = (s.scorer.score(own, [s.parser])[s.parser] for s, own in ((a, in_a), (b, in_b)))
    warn_if_few(len(scored))
    methods = [side.parser.method.name for side in (a, b) if isinstance(side.parser, Parser)]
    comparison = shared.comparison(methods[0] if methods else "", of_a, of_b, scored)
    if len(methods) < 2 or not of_one_shape(a.scorer, b.scorer):
        return comparison
    heads = a.scorer.source.heads
    layers = [*by_layer(heads)]
    names, count = [*layers, *map(str, heads)], len(layers)
    own_a, own_b = _layer_and_head_scores(a, in_a, names), _layer_and_head_scores(b, in_b, names)
    return replace(
        comparison,
        by_layer=corrected_changes(layers, own_a[:, :count], own_b[:, :count], len(scored)),
        by_head=corrected_changes(names[count:], own_a[:, count:], own_b[:, count:], len(scored)),
    )


def of_one_shape(a: Scorer, b: Scorer) -> bool:
    """Whether each is one model, and both have the same layers and heads."""
    return len(a.source.members) == len(b.source.members) == 1 and a.source.heads == b.source.heads


def _layer_and_head_scores(
    side: ComparedSystem, sentences: Sequence[GoldSentence], names: Sequence[str]
) -> Floats:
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
