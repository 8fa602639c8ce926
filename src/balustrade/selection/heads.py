"""Greedy head addition and head ablation (the paper's section 6)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from balustrade.attention.heads import Head
from balustrade.errors import BalustradeError, check_choice
from balustrade.induction.methods import Method, method_under
from balustrade.induction.parser import Parser
from balustrade.protocols.protocol import Protocol
from balustrade.scoring.division import Division
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.scores import Scores
from balustrade.selection.relations import relation_heads
from balustrade.selection.search import Search
from balustrade.selection.stability import Draws, Stability
from balustrade.statistics.estimates import Estimate, Relation
from balustrade.statistics.summaries import SelectionSummary

DIRECTIONS = ("add", "remove")


class ChosenHeads(list[str]):
    """Heads' names, with the hashes of the trees that chose them, for a score to leave out."""

    def __init__(self, heads: Iterable[Head], chosen_on: Iterable[GoldSentence] = ()) -> None:
        super().__init__(map(str, heads))
        self.keys = tuple(gold.key for gold in chosen_on)


@dataclass(frozen=True, repr=False)
class Selection:
    heads: list[str]
    """The best set: in the order added, or in layer order after ablation."""
    objective: str
    selected_on: Scores
    """Its scores on the sentences that chose it."""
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

    def summary(self) -> SelectionSummary:
        """Return what `balustrade select --json` prints."""
        summary = cast(SelectionSummary, self.selected_on.summary())
        summary |= {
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


@dataclass(frozen=True)
class SearchSettings:
    sentences: int
    objective: str | None = None
    """By default, the protocol's own."""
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


def select_heads(
    scorer: Scorer, parser: Parser, direction: str, settings: SearchSettings, draws: Draws
) -> Selection:
    """Choose the parser's heads on the first sentences, and score them on those and on the rest."""
    division = Division.of(scorer)
    first, rest = division.first(settings.sentences)
    chosen, curve = find_heads(scorer, first, parser, direction, settings)
    heldout = scorer.score_and_test(rest, [chosen])[chosen] if rest else None
    selection = Selection(
        ChosenHeads(chosen.heads or (), first),
        settings.objective_under(scorer.protocol),
        replace(scorer.score(first, [chosen])[chosen], skipped=division.skipped),
        heldout and replace(heldout, left_out=len(division.sentences) - len(rest)),
        [(str(head), value) for head, value in curve],
    )

    def choose(drawn: Sequence[GoldSentence]) -> tuple[Parser, Sequence[Head]]:
        found, _ = find_heads(scorer, drawn, parser, direction, settings)
        return found, found.heads or ()

    if draws.repeats:
        stability = Stability.of(scorer, division, settings.sentences, choose, draws)
        selection = replace(selection, stability=stability)
    if scorer.protocol.arcs and rest:
        own = zip(scorer.source.heads, own_scores(scorer, rest), strict=True)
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


def own_scores(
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
