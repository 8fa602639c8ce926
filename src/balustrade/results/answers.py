"""Does a model's attention hold syntax? The claims behind the answer, each one tested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from balustrade.fitting.kinds import NO_TREES, PROBE
from balustrade.protocols.protocol import PAPER, WORDS, Protocol
from balustrade.results.rivals import (
    CONTEXT_FREE,
    DISTANCE,
    TWIN,
    Contest,
    MethodJudge,
    Rival,
    judge_parser,
)
from balustrade.results.rows import BASELINE, ParserRow, ScoreRow
from balustrade.results.subjects import System
from balustrade.results.verdicts import WEAKEST_FIRST, Verdict, VerdictSummary, verdict_of
from balustrade.statistics.estimates import Difference, Estimate

PAPERS_METHOD = "the paper's method"
# The rivals, by the names that the verdict's table and JSON give them.
NAMED_RIVALS = {
    "baseline": BASELINE,
    "untrained": TWIN,
    "distance": DISTANCE,
    "context-free": CONTEXT_FREE,
}


@dataclass(frozen=True)
class Claim:
    """One way of reading a model's attention, and how it fared."""

    reading: str
    """`PAPERS_METHOD`, `NO_TREES` or `PROBE`."""
    trees: int
    score: Estimate
    contest: Contest
    row: ScoreRow | ParserRow


@dataclass(frozen=True)
class Answer:
    system: System
    claims: list[Claim]
    papers_test: dict[Protocol, list[Rival]]
    """For a translator: what the paper's method has to beat, under `paper` and under `words`."""

    @property
    def probe(self) -> Claim | None:
        """The probe that decides: the one of arcs if there is one, and else that of phrases."""
        probes = (claim for claim in self.claims if claim.reading == PROBE)
        return max(probes, key=lambda claim: claim.row.protocol.arcs, default=None)

    @property
    def unaided(self) -> list[Claim]:
        """The readings that see no trees, without those that cannot see this model."""
        return [claim for claim in self.claims if claim.reading != PROBE and not claim.row.blind]

    @property
    def best_unaided(self) -> Claim | None:
        """Of the readings that see no trees and beat their rivals, the one with the widest lead."""
        winners = (each for each in self.unaided if each.contest.wins)
        return max(winners, key=lambda each: each.contest.strongest().margin.value, default=None)

    @property
    def is_judged(self) -> bool:
        """Whether the pages give its verdict. A translator without a probe has the paper's test."""
        return self.system.pretrained or self.probe is not None

    @property
    def found_syntax(self) -> bool:
        return self.verdict not in ("none", "unknown")

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.probe.contest if self.probe else None)

    @property
    def measured(self) -> ScoreRow | ParserRow:
        return (self.probe or self.claims[0]).row

    def summary(self) -> VerdictSummary:
        probe = self.probe
        rivals = probe.contest.rivals if probe else {}
        strongest = probe.contest.strongest() if probe else None
        return {
            "verdict": self.verdict,
            "protocol": probe.row.protocol.name if probe else None,
            "score": probe.score.value if probe else None,
            "ceiling": probe.row.ceiling if probe else None,
            "rivals": {
                title: rivals[name].score if name in rivals else None
                for title, name in NAMED_RIVALS.items()
            },
            "rival": strongest.name if strongest else None,
            "margin": strongest.margin.value if strongest else None,
            "interval": [*strongest.margin.interval] if strongest else None,
        }


def answers(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> list[Answer]:
    """Return an answer for each trained system, the pretrained ones first."""
    judge, found = MethodJudge(scores), []
    all_parsers = [row for row in fullest(fitted) if row.kind in (NO_TREES, PROBE)]
    for system in dict.fromkeys(row.system for row in scores if row.system.trained):
        own = [row for row in scores if row.system == system and row.by_the_papers_method]
        # A pool has no subwords of its own, and so cannot be scored under the paper's protocol.
        papers = [row for row in own if row.protocol == PAPER] or own[:1]
        parsers = [row for row in all_parsers if row.system == system]
        tests, claims = len(papers) + len(parsers), []
        for paper in papers:
            if contest := judge.contest(paper, tests):
                claims.append(Claim(PAPERS_METHOD, 0, paper.f1, contest, paper))
        for row in parsers:
            claims.append(
                Claim(row.kind, row.trees, row.score, judge_parser(row, fitted, tests), row)
            )
        tested = [row for row in own if row.protocol in (PAPER, WORDS) and not system.pretrained]
        papers_test = {row.protocol: list(_papers_rivals(row, scores)) for row in tested}
        found.append(Answer(system, claims, papers_test))
    return sorted(found, key=lambda answer: not answer.system.pretrained)


def _papers_rivals(own: ScoreRow, scores: Sequence[ScoreRow]) -> Iterator[Rival]:
    """Yield `rbal`, `lbal` and the untrained twin. Over words, every baseline counts."""
    for row in scores:
        if (row.system.language, row.protocol) != (own.system.language, own.protocol):
            continue
        if row.system.name == own.system.untrained and row.by_the_papers_method:
            name = TWIN
        elif row.system == own.system and row.is_baseline:
            name = row.method
        else:
            continue
        if name in ("rbal", "lbal", TWIN) or own.protocol == WORDS:
            margin = Difference.tested(np.subtract(own.resampled, row.resampled), own.sentences)
            yield Rival(name, row.f1, margin)


def with_seeds(found: Sequence[Answer]) -> list[list[Answer]]:
    """Return the answers of each main system and its other seeds, the weakest first."""
    families: dict[tuple[str, str], list[Answer]] = {}
    for answer in found:
        if answer.system.role in ("main", "seed"):
            families.setdefault((answer.system.language, answer.system.family), []).append(answer)
    return [sorted(seeds, key=strength) for seeds in families.values()]


def strength(answer: Answer) -> tuple[int, float]:
    margin = answer.probe.contest.strongest().margin.value if answer.probe else 0
    return WEAKEST_FIRST.index(answer.verdict), margin


def fullest(fitted: Sequence[ParserRow]) -> list[ParserRow]:
    """Leave out the controls, and each probe that has fewer trees than another of its system."""
    own = sorted((row for row in fitted if row.control is None), key=lambda row: row.trees)
    kept = {(row.system, row.protocol, row.kind): row for row in own}
    return [row for row in fitted if kept.get((row.system, row.protocol, row.kind)) is row]
