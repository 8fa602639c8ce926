"""Greedy head addition and head ablation (the paper's section 6)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from balustrade.attention.pool import Dumps, Pool
from balustrade.errors import BalustradeError, check_choice
from balustrade.files import StrPath
from balustrade.induction.extraction import Extractor, Reading
from balustrade.limits import MAX_LENGTH
from balustrade.scoring.bootstrap import Floats
from balustrade.scoring.cases import Case, Cases
from balustrade.scoring.evaluation import Scorer
from balustrade.scoring.scores import Scores
from balustrade.scoring.search import Search

DIRECTIONS = ("add", "remove")
OBJECTIVES = ("precision", "f1")


@dataclass(frozen=True)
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

    @property
    def precision(self) -> float:
        return self.selected_on.precision

    def summary(self) -> dict[str, Any]:
        return {
            "heads": self.heads,
            "objective": self.objective,
            **self.selected_on.summary(),
            "heldout": self.heldout and self.heldout.summary(),
            "curve": self.curve,
        }


@dataclass(frozen=True)
class SearchSettings:
    sentences: int = 100
    objective: str | None = None
    """By default F1 under `standard`, and otherwise precision."""
    max_heads: int | None = None

    def __post_init__(self) -> None:
        if self.objective is not None:
            check_choice("objective", self.objective, OBJECTIVES)
        if self.sentences < 1:
            raise BalustradeError(
                f"heads cannot be selected on {self.sentences} sentences; give 1 or more"
            )
        if self.max_heads is not None and self.max_heads < 1:
            raise BalustradeError(f"`max_heads` is {self.max_heads}; give 1 or more")

    def objective_under(self, protocol: str) -> str:
        return self.objective or ("f1" if protocol == "standard" else "precision")


def select(
    dump: Dumps,
    reference: StrPath,
    *,
    direction: str = "add",
    first: int = 100,
    method: str = "balusters",
    protocol: str = "paper",
    objective: str | None = None,
    max_heads: int | None = None,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Selection:
    """Find the best heads on the `first` sentences that can be scored, and score the others.

    The objective is precision, or F1 under the protocol `standard`.
    """
    check_choice("direction", direction, DIRECTIONS)
    settings = SearchSettings(first, objective, max_heads)
    with Pool(dump) as pool:
        everything = Extractor.checked(pool, protocol, method)
        cases = Cases(pool, reference, protocol, max_length, encoding)
        scorer = Scorer(pool, protocol, Path(reference).name, threads)
        # All of them now, so that a fault in the last tree does not wait for the search.
        scored = list(cases)
        tuning, rest = scored[:first], scored[first:]
        chosen, curve = find_heads(scorer, tuning, everything, direction, settings)
        selected_on = replace(scorer.score(tuning, [chosen])[chosen], skipped=cases.skipped)
        heldout = scorer.tested(rest, [chosen])[chosen] if rest else None
        names = pool.head_names(chosen.heads)
        return Selection(names, settings.objective_under(protocol), selected_on, heldout, curve)


def find_heads(
    scorer: Scorer,
    cases: Sequence[Case],
    extractor: Extractor,
    direction: str,
    settings: SearchSettings,
) -> tuple[Extractor, list[tuple[str, float]]]:
    """The extractor with its best heads, and the search's curve."""
    names = scorer.pool.names
    search = _prepare(scorer, cases, extractor, settings.objective_under(scorer.protocol))
    path = search.run(len(names), direction == "add", settings.max_heads)
    curve = [(names[head], value) for head, value in path.steps]
    return replace(extractor, heads=tuple(path.best)), curve


def own_f1(scorer: Scorer, cases: Sequence[Case]) -> Floats:
    """Each head's F1 by itself, with the paper's method, and then the same in each resample."""
    return _prepare(scorer, cases, Extractor(), "f1").alone(len(scorer.pool.names))


def _prepare(scorer: Scorer, cases: Sequence[Case], extractor: Extractor, objective: str) -> Search:
    return Search(
        cases,
        lambda case: Reading(scorer.pool, case.index, case.leaves).evidence(extractor),
        scorer.protocol,
        objective,
        scorer.threads,
    )
