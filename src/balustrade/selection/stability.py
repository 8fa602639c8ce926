"""Repeats a choice of heads, or a fit, on other draws of the sentences."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Self

import numpy as np

from balustrade.attention.heads import Head
from balustrade.errors import BalustradeError
from balustrade.induction.parser import AnyParser
from balustrade.protocols.metric import TITLES
from balustrade.scoring.division import Division
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Scorer
from balustrade.statistics.summaries import StabilitySummary

# From some sentences to the parser that they give, and its heads.
Choose = Callable[[Sequence[GoldSentence]], tuple[AnyParser, Sequence[Head]]]
SHOWN_HEADS = 12


@dataclass(frozen=True)
class Draws:
    repeats: int = 0
    seed: int = 1

    def __post_init__(self) -> None:
        if self.repeats < 0 or self.repeats == 1:
            raise BalustradeError(f"`repeats` is {self.repeats}; a spread needs 2 or more")
        if self.seed < 0:
            raise BalustradeError(f"`seed` is {self.seed}; give 0 or more")


@dataclass(frozen=True)
class Stability:
    measure: str
    scores: list[float]
    """Each draw's score, on the sentences that it left out."""
    chosen: dict[str, int]
    """In how many draws each head was chosen, the most frequent first."""

    @classmethod
    def of(
        cls,
        scorer: Scorer,
        division: Division,
        size: int,
        choose: Choose,
        draws: Draws,
    ) -> Self:
        """Each draw takes `size` of the sentences to choose on."""
        if size >= len(sentences := division.trainable):
            raise BalustradeError(
                f"repeats need sentences to leave out of a draw, and there are only "
                f"{len(sentences)}: lower `first`"
            )
        generator, scores = np.random.default_rng(draws.seed), []
        chosen: Counter[str] = Counter()
        for _ in range(draws.repeats):
            drawn = [sentences[i] for i in sorted(generator.permutation(len(sentences))[:size])]
            parser, heads = choose(drawn)
            scores.append(scorer.score(division.heldout(drawn), [parser])[parser].value())
            chosen.update(map(str, heads))
        return cls(scorer.protocol.headline, scores, dict(chosen.most_common()))

    def __str__(self) -> str:
        often = (f"{head} ({count})" for head, count in [*self.chosen.items()][:SHOWN_HEADS])
        return (
            f"over {len(self.scores)} draws, held-out {TITLES[self.measure]} is "
            f"{fmean(self.scores):.1%}, with a standard deviation of {stdev(self.scores):.1%}, "
            f"from {min(self.scores):.1%} to {max(self.scores):.1%}\n"
            f"heads chosen most often: {', '.join(often)}"
        )

    def summary(self) -> StabilitySummary:
        return {
            "measure": self.measure,
            "scores": self.scores,
            "mean": fmean(self.scores),
            "standard_deviation": stdev(self.scores),
            "range": (min(self.scores), max(self.scores)),
            "chosen": self.chosen,
        }
