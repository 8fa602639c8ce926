"""Chooses arcs to cut, each with a matched control, and compares what the two cuts cost."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import FEWEST_SENTENCES, SIGNIFICANCE_LEVEL, Floats
from balustrade.scoring.significance import corrected_changes
from balustrade.treebanks.reference import ROOT, Reference

if TYPE_CHECKING:
    import pandas as pd


# Two words of a sentence, the earlier one first. They count from 0.
Pair = tuple[int, int]

# The tags of Universal Dependencies, and those of the Penn Treebank.
_CONTENT_TAG = re.compile(r"NOUN|PROPN|VERB|ADJ|ADV|NUM|NNP?S?|VB[DGNPZ]?|(JJ|RB)[RS]?|CD")
# The ranges of arcs' lengths, each with its shortest.
LENGTHS = {"2": 2, "3": 3, "4": 4, "5 to 7": 5, "8 or more": 8}


@dataclass(frozen=True)
class Match:
    """An arc of the tree, and the pair of unrelated words that is its control."""

    arc: Pair
    control: Pair
    relation: str

    @property
    def length(self) -> int:
        return self.arc[1] - self.arc[0]


def match_arcs(tree: Reference, causal: bool, generator: random.Random) -> tuple[list[Match], int]:
    """Return the arcs that have a control, and the number of those that have none.

    A control is as far apart as its arc, and has content words at the same ends. Its cut shares
    no cell with that of any arc of the tree, and it serves one arc only.
    """
    relations, content = _relations(tree), content_words(tree)
    # In a causal model a cut reaches back into the word before the later one.
    shortest, reach = shortest_arc(causal), (-1, 0, 1) if causal else (0,)
    touched = {(first, last + step) for first, last in relations for step in reach}
    arcs, controls = defaultdict(list), defaultdict(list)
    for pair in combinations(sorted({*range(len(tree.words))} - tree.punctuation), 2):
        first, last = pair
        if last - first >= shortest:
            kind = last - first, first in content, last in content
            if pair in relations:
                arcs[kind].append(pair)
            elif pair not in touched:
                controls[kind].append(pair)
    matches = []
    for kind, own in arcs.items():
        count = min(len(own), len(controls[kind]))
        drawn = generator.sample(own, count), generator.sample(controls[kind], count)
        matches += [Match(arc, other, relations[arc]) for arc, other in zip(*drawn, strict=True)]
    return matches, sum(map(len, arcs.values())) - len(matches)


def shortest_arc(causal: bool) -> int:
    """Return how many places apart two words must be, for their arc to be cut."""
    return 3 if causal else 2


def short_arcs(tree: Reference, causal: bool) -> int:
    """Count the arcs that are too short to cut. Those of punctuation never count."""
    between_words = (arc for arc in _relations(tree) if tree.punctuation.isdisjoint(arc))
    return sum(0 < last - first < shortest_arc(causal) for first, last in between_words)


def content_words(tree: Reference) -> set[int]:
    """Return the words that are tagged as content words. A tree without tags has none."""
    assert tree.arcs is not None
    tagged = zip(tree.arcs.token_of, tree.arcs.tags or (), strict=False)
    return {token for token, tag in tagged if _CONTENT_TAG.fullmatch(tag)}


def _relations(tree: Reference) -> dict[Pair, str]:
    """Return each arc's relation. The arcs of `de` and `le` are those of their token, `du`."""
    assert tree.arcs is not None
    token_of, found = tree.arcs.token_of, {}
    for token, head, relation in zip(token_of, tree.arcs.heads, tree.arcs.relations, strict=True):
        if head != ROOT:
            first, last = sorted((token, token_of[head - 1]))
            found[first, last] = relation
    return found


@dataclass(frozen=True)
class CutConditions:
    """What all the sentences of one test share."""

    model: str
    reference: str
    matched_by_tags: bool
    """Whether controls also match their arcs in content words, and not in distance alone."""
    skipped: int
    shortest: int
    """No arc is cut whose words are fewer places apart than this."""
    too_short: int
    """The number of arcs that were too short to cut."""


@dataclass(frozen=True)
class CutCosts:
    """How many nats a sentence's loss gains with some arcs cut, and with their controls cut."""

    arcs: int
    masked: float
    matched: float


@dataclass(frozen=True)
class CutSentence:
    """One sentence's loss intact, and what each group of cuts adds to it."""

    conditions: CutConditions
    number: int
    subwords: int
    """The number of subwords that the model predicts."""
    intact: float
    unmatched: int
    overall: CutCosts
    relations: dict[str, CutCosts]
    lengths: dict[str, CutCosts]


@dataclass(frozen=True)
class CutEffect:
    """What some arcs cost, and what their controls do, in nats a cut."""

    arcs: int
    masked: float
    matched: float
    difference: float
    interval: tuple[float, float] | None
    """None, like the p-value, if too few sentences have a cut."""
    p_value: float | None

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANCE_LEVEL

    def show_difference(self) -> str:
        return _with_interval(self.difference, self.interval)

    def show_p_value(self) -> str:
        return "n/a" if self.p_value is None else f"{self.p_value:.3f}"


@dataclass(frozen=True)
class Cuts:
    """The result of `ablate` with `arcs`. Its own losses are in nats a subword."""

    conditions: CutConditions
    sentences: int
    unmatched: int
    """The number of arcs that have no control, and so were not cut."""
    intact: float
    masked: float
    """The loss with the arcs cut."""
    matched: float
    """The loss with their controls cut."""
    interval: tuple[float, float] | None
    """The 95% interval of the difference. None if too few sentences have a cut."""
    overall: CutEffect
    relations: dict[str, CutEffect]
    lengths: dict[str, CutEffect]
    """The intervals and p-values of these and of the relations allow for their number."""

    @classmethod
    def of(cls, given: Sequence[CutSentence]) -> Self:
        """Put together all the sentences of one test, which may come in any order."""
        sentences = sorted(given, key=lambda each: each.number)
        overall = [each.overall for each in sentences]
        rows = [(s.subwords, s.intact, s.overall.masked, s.overall.matched) for s in sentences]
        subwords, *sums = bootstrap.totals(np.array(rows)).T
        intact, masked, matched = (each / subwords for each in sums)
        interval, per_cut, p_value = None, None, None
        arcs = sum(each.arcs for each in overall)
        if sum(each.arcs > 0 for each in overall) >= FEWEST_SENTENCES:
            interval = bootstrap.interval(masked - matched)
            per_cut = bootstrap.interval(np.subtract(*_per_cut(overall)))
            p_value = bootstrap.p_value(masked - matched)
        own, control = (float(each[0] / arcs) for each in sums[1:])
        return cls(
            sentences[0].conditions,
            len(sentences),
            sum(each.unmatched for each in sentences),
            float(intact[0]),
            float(intact[0] + masked[0]),
            float(intact[0] + matched[0]),
            interval,
            CutEffect(arcs, own, control, own - control, per_cut, p_value),
            *_breakdown(sentences),
        )

    @property
    def difference(self) -> float:
        return self.masked - self.matched

    @property
    def p_value(self) -> float | None:
        return self.overall.p_value

    @property
    def effects(self) -> dict[str, CutEffect]:
        """Every effect, by the name that people read."""
        lengths = {f"length {name}": each for name, each in self.lengths.items()}
        return {"all arcs": self.overall, **self.relations, **lengths}

    def describe(self) -> str:
        """Return what was cut."""
        conditions = self.conditions
        alone = " There are no tags, so controls are matched by distance alone."
        return (
            f"{self.overall.arcs} arcs cut in {self.sentences} sentences "
            f"({conditions.skipped} skipped); {self.unmatched} arcs had no control, and "
            f"{conditions.too_short} were too short to cut."
            + ("" if conditions.matched_by_tags else alone)
        )

    def __str__(self) -> str:
        test = f"p = {self.overall.show_p_value()}"
        if self.p_value is None:
            test = f"a test takes {FEWEST_SENTENCES} sentences with a cut"
        width = max(map(len, self.effects)) + 2
        lines = [
            self.describe(),
            "",
            "loss, in nats a subword",
            f"  intact        {self.intact:.3f}",
            f"  arcs cut      {self.masked:.3f}",
            f"  controls cut  {self.matched:.3f}",
            f"  difference    {_with_interval(self.difference, self.interval)}; {test}",
            "",
            f"{'nats a cut':{width}}    cuts     arcs  controls      p  difference",
            *(
                f"  {name:{width}}{each.arcs:6}{each.masked:9.3f}{each.matched:10.3f}"
                f"{each.show_p_value():>7}  {each.show_difference()}"
                for name, each in self.effects.items()
            ),
        ]
        if self.relations or self.lengths:
            lines.append("The tests of relations and lengths are corrected for their number.")
        return "\n".join(lines)

    def summary(self) -> dict[str, Any]:
        """Return what `balustrade ablate --arcs --json` prints."""
        fields = asdict(self)
        derived = {"difference": self.difference, "p_value": self.p_value}
        return {**fields.pop("conditions"), **fields, **derived}

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each of `effects`, in nats a cut. What cannot be had is NaN."""
        import pandas as pd  # slow to import

        rows = {
            name: (
                e.arcs,
                e.masked,
                e.matched,
                e.difference,
                *(e.interval or [None] * 2),
                e.p_value,
            )
            for name, e in self.effects.items()
        }
        columns = ["arcs", "masked", "matched", "difference", "low", "high", "p_value"]
        frame = pd.DataFrame.from_dict(rows, "index", np.float64, columns)
        return frame.astype({"arcs": int}).rename_axis("cut")


def _with_interval(value: float, interval: tuple[float, float] | None) -> str:
    return f"{value:+.3f}" + (f" [{interval[0]:+.3f}, {interval[1]:+.3f}]" if interval else "")


def _per_cut(costs: Sequence[CutCosts]) -> tuple[Floats, Floats]:
    """Return what an arc costs and what a control does, and then those in each resample."""
    rows = [(each.arcs, each.masked, each.matched) for each in costs]
    arcs, masked, matched = bootstrap.totals(np.array(rows)).T
    return masked / arcs, matched / arcs


def _breakdown(
    sentences: Sequence[CutSentence],
) -> tuple[dict[str, CutEffect], dict[str, CutEffect]]:
    """Return the relations' effects, the largest first, and the lengths', tested as one family."""
    none = CutCosts(0, 0, 0)
    relations = sorted({name for each in sentences for name in each.relations})
    lengths = [name for name in LENGTHS if any(name in each.lengths for each in sentences)]
    columns = [[each.relations.get(name, none) for each in sentences] for name in relations]
    columns += [[each.lengths.get(name, none) for each in sentences] for name in lengths]
    if not columns:
        return {}, {}
    masked, matched = np.stack([_per_cut(each) for each in columns], axis=-1)
    fewest = min(sum(each.arcs > 0 for each in column) for column in columns)
    changes = corrected_changes([*relations, *lengths], masked, matched, fewest, bound=np.inf)
    effects = []
    for change, column in zip(changes, columns, strict=True):
        arcs, test = sum(each.arcs for each in column), change.difference
        effect = CutEffect(arcs, change.a, change.b, test.value, test.interval, test.p_value)
        effects.append((change.name, effect))
    by_size = sorted(effects[: len(relations)], key=lambda each: -each[1].difference)
    return dict(by_size), dict(effects[len(relations) :])
