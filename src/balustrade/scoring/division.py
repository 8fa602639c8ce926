"""Keeps the sentences that fit a parser, or choose its heads, apart from those that score it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from balustrade.errors import BalustradeError
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.scorer import Scorer
from balustrade.scoring.scores import Scores
from balustrade.syntax.parts import TRAIN

Item = TypeVar("Item")


@dataclass(frozen=True)
class Division:
    sentences: Sequence[GoldSentence]
    """All that can be scored."""
    skipped: int
    heldout_part: str | None
    """`test` or `dev`, if the treebank has that part and `train`."""

    @classmethod
    def of(cls, scorer: Scorer) -> Self:
        """Read all the trees now, so that a fault in the last does not wait for a fit."""
        gold = scorer.gold()
        sentences = list(gold)
        return cls(sentences, gold.skipped, gold.heldout_part).checked(scorer)

    def checked(self, scorer: Scorer) -> Self:
        """Refuse a dump that lacks one of the treebank's two parts."""
        for part in (TRAIN, self.heldout_part) if self.heldout_part else ():
            if not self._in(part):
                raise BalustradeError(
                    f"{scorer.references.title} is fitted on its part `{TRAIN}` and scored on "
                    f"`{self.heldout_part}`, but {scorer.source.title} has no sentence of `{part}` "
                    "to use. Dump more of the treebank, or name one of its files as the reference."
                )
        return self

    @property
    def trainable(self) -> Sequence[GoldSentence]:
        return self._in(TRAIN) if self.heldout_part else self.sentences

    @property
    def testable(self) -> Sequence[GoldSentence]:
        return self._in(self.heldout_part) if self.heldout_part else self.sentences

    def first(self, count: int) -> tuple[list[GoldSentence], list[GoldSentence]]:
        """Return the first `count` to fit on, and the sentences that are then held out."""
        fitted_on = list(self.trainable[:count])
        return fitted_on, self.heldout(fitted_on)

    def heldout(self, fitted_on: Iterable[GoldSentence]) -> list[GoldSentence]:
        seen = {gold.index for gold in fitted_on}
        return [gold for gold in self.testable if gold.index not in seen]

    def unseen(self, keys: Iterable[str], skip: int = 0) -> list[GoldSentence]:
        """Return the sentences to score a parser on, given the hashes of the trees that it saw.

        If it was fitted on this treebank, they are the ones that the fit held out. So a tree that
        comes twice and was seen once is left out once.
        """
        unmet, others = Counter(keys), []
        for gold in sorted(self.sentences, key=lambda gold: gold.part != TRAIN):
            unmet[gold.key] -= 1
            if unmet[gold.key] < 0:
                others.append(gold)
        if self.heldout_part and len(others) < len(self.sentences):
            others = [gold for gold in others if gold.part == self.heldout_part]
        start = next(after(self.sentences, skip)).index
        if not (others := [gold for gold in others if gold.index >= start]):
            raise BalustradeError(
                "no sentence is left to score, since those that fitted the parser or chose its "
                "heads are left out. Give other trees, or lower `first`."
            )
        return sorted(others, key=lambda gold: gold.index)

    def counted(self, scores: Scores) -> Scores:
        """Return the scores with the numbers of the sentences that they lack."""
        left_out = len(self.sentences) - scores.sentences
        return replace(scores, skipped=self.skipped, left_out=left_out)

    def _in(self, part: str) -> list[GoldSentence]:
        return [gold for gold in self.sentences if gold.part == part]


def after(sentences: Iterable[Item], skip: int) -> Iterator[Item]:
    """Yield all but the first `skip`. It is an error if that leaves none."""
    if skip < 0:
        raise BalustradeError(f"`skip` is {skip}; give 0 or more")
    count = 0
    for count, sentence in enumerate(sentences, 1):
        if count > skip:
            yield sentence
    if count <= skip:
        raise BalustradeError(f"`skip` is {skip}, which leaves none of the {count} sentences")
