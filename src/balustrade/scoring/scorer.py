"""Scores parsers against reference trees, on sentences that they were not fitted on."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

import balustrade
from balustrade.attention.source import AttentionSource
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import AnyParser, baselines
from balustrade.induction.protocols import Protocol
from balustrade.scoring.bootstrap import BaselineTest
from balustrade.scoring.counts import (
    CountTable,
    ScoredSentences,
    SentenceCounts,
    column,
    count_parser,
)
from balustrade.scoring.gold import GoldSentence, GoldSentences
from balustrade.scoring.scores import Scores, warn_if_few
from balustrade.support.errors import BalustradeError
from balustrade.support.threads import ordered_map
from balustrade.treebanks.reference import TRAIN, References

# Trees say nothing about the attention if this share of their spans branches to one side.
_ONE_SIDED = 0.99
# With fewer spans than this, such a share may be chance.
_ENOUGH_SPANS = 200
Item = TypeVar("Item")


@dataclass(frozen=True)
class Scorer:
    """Scores parsers on one source's sentences, against their references, under one protocol."""

    source: AttentionSource
    references: References
    protocol: Protocol
    max_length: int
    threads: int | None = None

    def gold(self) -> GoldSentences:
        """Return the sentences that can be scored."""
        return GoldSentences(self.source, self.references, self.protocol, self.max_length)

    def attention(self, gold: GoldSentence) -> SentenceAttention:
        return SentenceAttention(self.source, gold.index, gold.leaves)

    def score(
        self, sentences: Iterable[GoldSentence], parsers: Iterable[AnyParser]
    ) -> dict[AnyParser, Scores]:
        """Score all the parsers in one pass over the sentences."""
        counts = {parser: array("i") for parser in parsers}
        found = {parser: bytearray() for parser in counts}

        def count(
            gold: GoldSentence,
        ) -> tuple[GoldSentence, list[tuple[SentenceCounts, NDArray[np.bool]]]]:
            attention = self.attention(gold)
            return gold, [count_parser(gold, parser, attention) for parser in counts]

        scored = ScoredSentences()
        for gold, results in ordered_map(count, sentences, self.threads):
            scored.add(gold, self.protocol)
            for own_counts, own_found, result in zip(
                counts.values(), found.values(), results, strict=True
            ):
                own_counts.extend(result[0])
                own_found += result[1].tobytes()
        members = self.source.members
        scores = {}
        for parser in counts:
            table = np.asarray(counts[parser]).reshape(-1, len(SentenceCounts._fields))
            scores[parser] = Scores(
                self.protocol,
                table,
                scored,
                np.frombuffer(found[parser], np.bool),
                self.signature(parser.signature(self.source), scored.digest),
                pooled=tuple(member.title for member in members) if len(members) > 1 else (),
                blind=parser.why_degenerate(self.source) or _one_sided(parser, table),
            )
        return scores

    def score_and_test(
        self, sentences: Iterable[GoldSentence], parsers: Sequence[AnyParser]
    ) -> dict[AnyParser, Scores]:
        """Score the parsers, each with its test against the baselines, and then the baselines."""
        scores = self.score(sentences, [*parsers, *baselines(self.protocol)])
        by_name = {each.name: scores[each] for each in baselines(self.protocol)}
        warn_if_few(next(iter(scores.values())).sentences)
        for parser in parsers:
            scores[parser] = replace(scores[parser], test=_baseline_test(scores[parser], by_name))
        return scores

    def with_test(self, sentences: Iterable[GoldSentence], own: Scores) -> Scores:
        """Return the scores of those sentences with their test against the baselines."""
        rivals = baselines(self.protocol)
        scores = self.score(sentences, rivals)
        return replace(own, test=_baseline_test(own, {each.name: scores[each] for each in rivals}))

    def signature(self, own: Mapping[str, str | None], digest: int) -> str:
        """Return the text that names every setting which moves a score.

        `own` has the parser's fields, and `digest` is a hash of what was scored against.
        """
        fields = {
            "method": own["method"],
            "protocol": self.protocol.name,
            **own,
            "model": " + ".join(str(member.identity) for member in self.source.members),
            **_tokenisation_fields(self.source),
            "reference": f"{self.references.name}#{digest:08x}",
            "punctuation": "stripped" if self.source.stripped else "read",
            "version": balustrade.__version__,
        }
        return "|".join(f"{key}:{value}" for key, value in fields.items() if value)


def _tokenisation_fields(source: AttentionSource) -> dict[str, str]:
    """Return the signature's fields that say how each pretrained model was given its text."""
    own = [m.identity.reading for m in source.members if m.origin.get("kind") == "pretrained"]
    return {key: " + ".join(each[key] for each in own) for first in own[:1] for key in first}


def _one_sided(parser: AnyParser, counts: CountTable) -> str | None:
    """Say so if nearly all of a method's trees lean one way, and the reference's do not."""
    if not parser.reads_attention:
        return None
    for side, other in ("right", "left"), ("left", "right"):
        names = f"{side}ward", f"{other}ward", f"reference_{side}ward", f"reference_{other}ward"
        leaning, opposed, theirs, theirs_opposed = (column(counts, name).sum() for name in names)
        one_sided = leaning >= max(_ENOUGH_SPANS, _ONE_SIDED * (leaning + opposed))
        if one_sided and theirs < _ONE_SIDED * (theirs + theirs_opposed):
            return f"the method does not see this attention: nearly all its trees branch {side}."
    return None


def _baseline_test(own: Scores, baselines: Mapping[str, Scores]) -> BaselineTest:
    strongest = max(baselines, key=lambda name: baselines[name].value())
    differences = {name: own.minus(scores) for name, scores in baselines.items()}
    beaten = tuple(name for name, difference in differences.items() if difference.is_a_lead)
    return BaselineTest(strongest, baselines[strongest].value(), differences[strongest], beaten)


@dataclass(frozen=True)
class DataSplit:
    """The sentences that can be scored, split into those to fit on and those held out."""

    sentences: Sequence[GoldSentence]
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
        start = next(skip_first(self.sentences, skip)).index
        if not (others := [gold for gold in others if gold.index >= start]):
            raise BalustradeError(
                "no sentence is left to score, since those that fitted the parser or chose its "
                "heads are left out. Give other trees, or lower `first`."
            )
        return sorted(others, key=lambda gold: gold.index)

    def counted(self, scores: Scores) -> Scores:
        """Return the scores, with the numbers of skipped and left-out sentences filled in."""
        left_out = len(self.sentences) - scores.sentences
        return replace(scores, skipped=self.skipped, left_out=left_out)

    def _in(self, part: str) -> list[GoldSentence]:
        return [gold for gold in self.sentences if gold.part == part]


def skip_first(sentences: Iterable[Item], skip: int) -> Iterator[Item]:
    """Yield all but the first `skip`. It is an error if that leaves none."""
    if skip < 0:
        raise BalustradeError(f"`skip` is {skip}; give 0 or more")
    count = 0
    for count, sentence in enumerate(sentences, 1):
        if count > skip:
            yield sentence
    if count <= skip:
        raise BalustradeError(f"`skip` is {skip}, which leaves none of the {count} sentences")
