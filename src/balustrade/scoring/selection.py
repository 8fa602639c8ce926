"""Selects heads by greedy addition or ablation (the paper's section 6), or by relation."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, stdev
from typing import Any, Self

import numpy as np

from balustrade.attention.heads import Head
from balustrade.induction.chart_kernels import Integers
from balustrade.induction.methods import Method, method_under
from balustrade.induction.parser import AnyParser, Parser
from balustrade.induction.protocols import TITLES, Protocol, ratio
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import Estimate, Relation
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import DataSplit, Scorer
from balustrade.scoring.scores import Scores
from balustrade.scoring.search import Search
from balustrade.support.errors import BalustradeError, check_choice
from balustrade.treebanks.reference import ROOT

DIRECTIONS = ("add", "remove")
# A dependent's guess is the word that it attends to most, or the word that attends most to it.
ARC_DIRECTIONS = ("dependent to head", "head to dependent")
SHOWN_HEADS = 12

# Fits a parser, or selects heads, on some sentences. It returns the parser and its heads.
Choose = Callable[[Sequence[GoldSentence]], tuple[AnyParser, Sequence[Head]]]


@dataclass(frozen=True)
class SearchSettings:
    """On how many sentences heads are selected, by which objective, and how many at most."""

    sentences: int
    objective: str | None = None
    """The measure to maximise. None stands for the protocol's default."""
    max_heads: int | None = None

    def __post_init__(self) -> None:
        if self.sentences < 1:
            raise BalustradeError(
                f"heads cannot be selected on {self.sentences} sentences; give 1 or more"
            )
        if self.max_heads is not None and self.max_heads < 1:
            raise BalustradeError(f"`max_heads` is {self.max_heads}; give 1 or more")

    def objective_under(self, protocol: Protocol) -> str:
        check_choice("objective", self.objective or protocol.objective, protocol.objectives)
        return self.objective or protocol.objective


@dataclass(frozen=True)
class Repeats:
    """How often to repeat a selection or a fit on random sentences, and with which seed."""

    repeats: int = 0
    seed: int = 1

    def __post_init__(self) -> None:
        if self.repeats < 0 or self.repeats == 1:
            raise BalustradeError(f"`repeats` is {self.repeats}; a spread needs 2 or more")
        if self.seed < 0:
            raise BalustradeError(f"`seed` is {self.seed}; give 0 or more")


@dataclass(frozen=True)
class Stability:
    """How a held-out score and the chosen heads vary with the sentences that chose them."""

    measure: str
    scores: list[float]
    """Each draw's score, on the sentences that it left out."""
    chosen: dict[str, int]
    """In how many draws each head was chosen, the most frequent first."""

    @classmethod
    def of(
        cls,
        scorer: Scorer,
        data_split: DataSplit,
        size: int,
        choose: Choose,
        draws: Repeats,
    ) -> Self:
        """Choose on several random draws of `size` sentences, and score each on the others."""
        if size >= len(sentences := data_split.trainable):
            raise BalustradeError(
                f"repeats need sentences to leave out of a draw, and there are only "
                f"{len(sentences)}: lower `first`"
            )
        generator, scores = np.random.default_rng(draws.seed), []
        chosen: Counter[str] = Counter()
        for _ in range(draws.repeats):
            drawn = [sentences[i] for i in sorted(generator.permutation(len(sentences))[:size])]
            parser, heads = choose(drawn)
            scores.append(scorer.score(data_split.heldout(drawn), [parser])[parser].value())
            chosen.update(map(str, heads))
        return cls(scorer.protocol.headline, scores, dict(chosen.most_common()))

    def __str__(self) -> str:
        often = (f"{head} ({count})" for head, count in [*self.chosen.items()][:SHOWN_HEADS])
        return (
            f"over {len(self.scores)} draws, held-out {TITLES[self.measure]} is "
            f"{fmean(self.scores):.1%}, with a standard deviation of {stdev(self.scores):.1%}, "
            f"from {min(self.scores):.1%} to {max(self.scores):.1%}"
        ) + (f"\nheads chosen most often: {', '.join(often)}" if self.chosen else "")

    def summary(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            "scores": self.scores,
            "mean": fmean(self.scores),
            "standard_deviation": stdev(self.scores),
            "range": (min(self.scores), max(self.scores)),
            "chosen": self.chosen,
        }


class ChosenHeads(list[str]):
    """Heads' names, with the hashes of the trees that chose them, for a score to leave out."""

    def __init__(self, heads: Iterable[Head], chosen_on: Iterable[GoldSentence] = ()) -> None:
        super().__init__(map(str, heads))
        self.keys = tuple(gold.key for gold in chosen_on)


@dataclass(frozen=True, repr=False)
class Selection:
    """The result of `select`: the best set of heads, and its scores."""

    heads: list[str]
    """The best set: in the order added, or in layer order after ablation."""
    objective: str
    selected_on: Scores
    """That set's scores on the sentences that chose it."""
    heldout: Scores | None
    """Its scores on the other sentences, if there are any, with a test against the baselines."""
    curve: list[tuple[str, float]]
    """Each step's head, and the objective once it was added or removed."""
    stability: Stability | None = None
    uuas_by_head: dict[str, float] = field(default_factory=dict)
    """For arcs: the score of each head's own trees, on the held-out sentences."""
    relations: list[Relation] = field(default_factory=list)

    def __repr__(self) -> str:
        return (
            f"heads: {','.join(self.heads)}\n"
            f"on the sentences that chose them: {self.selected_on}\n"
            f"held out: {self.heldout or 'nothing'}"
        )

    @property
    def precision(self) -> float:
        return self.selected_on.precision

    def summary(self) -> dict[str, Any]:
        """Return what `balustrade select --json` prints."""
        summary = self.selected_on.summary() | {
            "heads": [*self.heads],
            "objective": self.objective,
            "heldout": self.heldout.summary() if self.heldout else None,
            "curve": self.curve,
        }
        if self.stability:
            summary["stability"] = self.stability.summary()
        if self.uuas_by_head:
            summary["uuas_by_head"] = self.uuas_by_head
            summary["relations"] = {each.name: each.summary() for each in self.relations}
        return summary


def select_heads(
    scorer: Scorer, parser: Parser, direction: str, settings: SearchSettings, draws: Repeats
) -> Selection:
    """Choose the parser's heads on the first sentences, and score them on those and on the rest."""
    data_split = DataSplit.of(scorer)
    first, rest = data_split.first(settings.sentences)
    chosen, curve = find_heads(scorer, first, parser, direction, settings)
    heldout = scorer.score_and_test(rest, [chosen])[chosen] if rest else None
    selection = Selection(
        ChosenHeads(chosen.heads or (), first),
        settings.objective_under(scorer.protocol),
        replace(scorer.score(first, [chosen])[chosen], skipped=data_split.skipped),
        heldout and replace(heldout, left_out=len(data_split.sentences) - len(rest)),
        [(str(head), value) for head, value in curve],
    )

    def choose(drawn: Sequence[GoldSentence]) -> tuple[Parser, Sequence[Head]]:
        found, _ = find_heads(scorer, drawn, parser, direction, settings)
        return found, found.heads or ()

    if draws.repeats:
        stability = Stability.of(scorer, data_split, settings.sentences, choose, draws)
        selection = replace(selection, stability=stability)
    if scorer.protocol.arcs and rest:
        own = zip(scorer.source.heads, single_head_scores(scorer, rest), strict=True)
        by_head = {str(head): score.value for head, score in own}
        relations = relation_heads(scorer, first, rest)
        selection = replace(selection, uuas_by_head=by_head, relations=relations)
    return selection


def find_heads(
    scorer: Scorer,
    sentences: Sequence[GoldSentence],
    parser: Parser,
    direction: str,
    settings: SearchSettings,
) -> tuple[Parser, list[tuple[Head, float]]]:
    """Return the parser with its best heads, and the search's curve."""
    heads = scorer.source.heads
    search = _search(scorer, sentences, parser, settings.objective_under(scorer.protocol))
    result = search.run(len(heads), direction == "add", settings.max_heads)
    curve = [(heads[index], value) for index, value in result.steps]
    return replace(parser, heads=tuple(heads[index] for index in result.best)), curve


def single_head_scores(
    scorer: Scorer, sentences: Sequence[GoldSentence], method: Method | None = None
) -> list[Estimate]:
    """Return the F1 or UUAS that each head has by itself. The method is by default the paper's."""
    protocol = scorer.protocol
    parser = Parser(method_under(protocol, method), protocol)
    search = _search(scorer, sentences, parser, "uuas" if protocol.arcs else "f1")
    return [Estimate.of(each) for each in search.alone(len(scorer.source.heads)).T]


def _search(
    scorer: Scorer, sentences: Sequence[GoldSentence], parser: Parser, objective: str
) -> Search:
    return Search(
        sentences,
        lambda gold: parser.evidence(scorer.attention(gold)),
        scorer.protocol,
        objective,
        scorer.threads,
    )


def relation_heads(
    scorer: Scorer, first: Sequence[GoldSentence], rest: Sequence[GoldSentence]
) -> list[Relation]:
    """Choose each relation's best head on the `first` sentences, and score it on the `rest`.

    Relations that both sets of sentences have are returned, the most frequent first.
    """
    heads = scorer.source.heads
    hits: dict[str, Integers] = defaultdict(lambda: np.zeros(2 * len(heads), np.int64))
    offsets: dict[str, Counter[int]] = defaultdict(Counter)
    for gold in first:
        guesses = _guesses(scorer, gold)
        for word, head, relation in _arcs(gold):
            hits[relation] += guesses[:, word] == head
            offsets[relation][head - word] += 1
    best = {relation: int(own.argmax()) for relation, own in hits.items()}
    best_offset = {relation: own.most_common(1)[0][0] for relation, own in offsets.items()}

    # For each sentence: the relation's arcs, those that its head finds, and those at its offset.
    tallies = {relation: np.zeros((len(rest), 3), np.int64) for relation in best}
    for row, gold in enumerate(rest):
        guesses = _guesses(scorer, gold)
        for word, head, relation in _arcs(gold):
            if relation in best:
                by_head = guesses[best[relation], word] == head
                tallies[relation][row] += 1, by_head, head - word == best_offset[relation]

    found = []
    for name, tally in tallies.items():
        if tally.any():
            arcs, *right = bootstrap.totals(tally).T
            own, fixed = (Estimate.of(ratio(each, arcs, empty=np.nan)) for each in right)
            direction, index = divmod(best[name], len(heads))
            chosen = heads[index], ARC_DIRECTIONS[direction]
            found.append(Relation(name, int(arcs[0]), *chosen, own, best_offset[name], fixed))
    return sorted(found, key=lambda relation: (-relation.arcs, relation.name))


def _guesses(scorer: Scorer, gold: GoldSentence) -> Integers:
    """Return (directions x heads) x words: the other word that each takes for its head."""
    attention = scorer.attention(gold).between_leaves().matrices()
    others = attention - 2 * np.eye(len(gold.leaves))
    return np.concatenate([others.argmax(axis=2), others.argmax(axis=1)])


def _arcs(gold: GoldSentence) -> Iterator[tuple[int, int, str]]:
    """Yield each dependent with its head and relation. Words count from 0."""
    assert gold.arcs is not None
    for word, (head, relation) in enumerate(zip(gold.arcs.heads, gold.arcs.relations, strict=True)):
        if head != ROOT:
            yield word, head - 1, relation
