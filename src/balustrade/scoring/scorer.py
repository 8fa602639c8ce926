"""Scores parsers and baselines against reference trees."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

import balustrade
from balustrade.attention.source import AttentionSource
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import AnyParser, baselines
from balustrade.protocols.protocol import Protocol
from balustrade.scoring.counts import SentenceCounts, count_parser
from balustrade.scoring.gold import GoldSentence, GoldSentences
from balustrade.scoring.measures import CountTable, column
from balustrade.scoring.scored import ScoredSentences
from balustrade.scoring.scores import Scores, warn_if_few
from balustrade.statistics.estimates import BaselineTest
from balustrade.syntax.reference import References
from balustrade.threads import ordered_map

# Trees say nothing of the attention if this share of their spans leans to one side. The count is
# of the spans that it takes to tell.
ONE_SIDED, ENOUGH_SPANS = 0.99, 200


@dataclass(frozen=True)
class Scorer:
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
                blind=parser.blindness(self.source) or _one_sided(parser, table),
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
            scores[parser] = replace(scores[parser], test=_test(scores[parser], by_name))
        return scores

    def with_test(self, sentences: Iterable[GoldSentence], own: Scores) -> Scores:
        """Return the scores of those sentences with their test against the baselines."""
        rivals = baselines(self.protocol)
        scores = self.score(sentences, rivals)
        return replace(own, test=_test(own, {each.name: scores[each] for each in rivals}))

    def signature(self, own: Mapping[str, str | None], digest: int) -> str:
        """`own` has the parser's fields, and `digest` is a hash of what was scored against."""
        fields = {
            "method": own["method"],
            "protocol": self.protocol.name,
            **own,
            "model": " + ".join(str(member.identity) for member in self.source.members),
            **_reading(self.source),
            "reference": f"{self.references.name}#{digest:08x}",
            "punctuation": "stripped" if self.source.stripped else "read",
            "version": balustrade.__version__,
        }
        return "|".join(f"{key}:{value}" for key, value in fields.items() if value)


def _reading(source: AttentionSource) -> dict[str, str]:
    """Say how each pretrained model read. A translator has no choice, and imports do not tell."""
    own = [m.identity.reading for m in source.members if m.origin.get("kind") == "pretrained"]
    return {key: " + ".join(each[key] for each in own) for first in own[:1] for key in first}


def _one_sided(parser: AnyParser, counts: CountTable) -> str | None:
    """Say so if nearly all of a method's trees lean one way, and the reference's do not."""
    if not parser.reads_attention:
        return None
    for side, other in ("right", "left"), ("left", "right"):
        names = f"{side}ward", f"{other}ward", f"reference_{side}ward", f"reference_{other}ward"
        leaning, opposed, theirs, theirs_opposed = (column(counts, name).sum() for name in names)
        one_sided = leaning >= max(ENOUGH_SPANS, ONE_SIDED * (leaning + opposed))
        if one_sided and theirs < ONE_SIDED * (theirs + theirs_opposed):
            return f"the method does not see this attention: nearly all its trees branch {side}."
    return None


def _test(own: Scores, baselines: Mapping[str, Scores]) -> BaselineTest:
    strongest = max(baselines, key=lambda name: baselines[name].value())
    differences = {name: own.minus(scores) for name, scores in baselines.items()}
    beaten = tuple(name for name, difference in differences.items() if difference.is_a_lead)
    return BaselineTest(strongest, baselines[strongest].value(), differences[strongest], beaten)
