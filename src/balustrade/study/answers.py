"""Does a model's attention hold syntax, where, and of which kinds? Each claim is tested."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np

from balustrade.induction.protocols import PAPER, WORDS, Protocol, ratio
from balustrade.probes.kinds import NO_TREES, PROBE
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import LENGTH, LENGTH_NAMES, Difference, Estimate, Tallies
from balustrade.study.rivals import (
    CONTEXT_FREE,
    DISTANCE,
    TWIN,
    Contest,
    MethodJudge,
    Rival,
    judge_parser,
    rivals_of,
)
from balustrade.study.rows import BASELINE, Example, ParserRow, ProbeRow, ScoreRow
from balustrade.study.subjects import System
from balustrade.study.verdicts import WEAKEST_FIRST, Verdict, VerdictSummary, verdict_of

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


# People are shown so many of the most frequent labels or relations.
SHOWN_OF_A_KIND = 6


@dataclass(frozen=True)
class Gap:
    """The probe's score on one layer or construction, beside a rival's."""

    name: str
    own: Estimate
    rival: Estimate | None
    lead: Estimate | None

    @classmethod
    def of(cls, name: str, own: bootstrap.Floats, rival: bootstrap.Floats | None) -> "Gap":
        if rival is None:
            return cls(name, Estimate.of(own), None, None)
        return cls(name, Estimate.of(own), Estimate.of(rival), Estimate.of(own - rival))


@dataclass(frozen=True)
class Finding:
    """All that the report's first page says of one model. Without a probe, it has only answers."""

    seeds: list[Answer]
    """The weakest is first, and the rest is about that one."""
    layers: Sequence[Gap] = ()
    constructions: Sequence[Gap] = ()
    example: Example | None = None

    @property
    def answer(self) -> Answer:
        return self.seeds[0]


def findings(
    scores: Sequence[ScoreRow], fitted: Sequence[ParserRow], probes: Sequence[ProbeRow]
) -> list[Finding]:
    """Return a finding for each main system, in the order of the config."""
    return [_finding(seeds, probes) for seeds in with_seeds(answers(scores, fitted))]


def verdicts_by_language(found: Sequence[Finding]) -> dict[str, dict[str, VerdictSummary]]:
    """Return each main system's verdict, which is that of its weakest seed."""
    verdicts: dict[str, dict[str, VerdictSummary]] = {}
    for answer in (finding.answer for finding in found):
        verdicts.setdefault(answer.system.language, {})[answer.system.family] = answer.summary()
    return verdicts


def _finding(seeds: list[Answer], rows: Sequence[ProbeRow]) -> Finding:
    if not (probe := seeds[0].probe):
        return Finding(seeds)
    row = next(r for r in rows if (r.system, r.protocol) == (probe.row.system, probe.row.protocol))
    constructions = [
        replace(gap, name=f"length {gap.name}") if kind == LENGTH else gap
        for kind, _, gap in frequent(construction_gaps(row, rows, probe.contest.strongest().name))
    ]
    return Finding(seeds, layer_gaps(row, rows), constructions, row.example)


def layer_gaps(row: ProbeRow, rows: Sequence[ProbeRow]) -> list[Gap]:
    """Set each layer's probe against that of the same layer of the context-free twin."""
    twin = _row_of(row.system.twin(CONTEXT_FREE).name, row, rows)
    # By their order, since a pool's layers are named after their dumps.
    theirs = [*map(np.array, twin.layers.values())] if twin else [None] * len(row.layers)
    pairs = zip(row.layers.items(), theirs, strict=True)
    return [Gap.of(name, np.array(own), rival) for (name, own), rival in pairs]


def construction_gaps(
    row: ProbeRow, rows: Sequence[ProbeRow], rival: str
) -> Iterator[tuple[str, int, Gap]]:
    """Yield each construction's kind and count, and its recall beside that of the named rival."""
    theirs = _found_by(rival, row, rows)
    for kind, by_name in row.constructions.items():
        most_frequent = sorted(by_name, key=lambda name: (-sum(by_name[name]), name))
        for name in [n for n in LENGTH_NAMES if n in by_name] if kind == LENGTH else most_frequent:
            counts = [by_name[name], row.found[PROBE][kind][name], theirs[kind][name]]
            total, *found = bootstrap.totals(np.transpose(counts)).T
            own, other = (ratio(each, total, empty=np.nan) for each in found)
            yield kind, int(total[0]), Gap.of(name, own, other)


def frequent(gaps: Iterable[tuple[str, int, Gap]]) -> Iterator[tuple[str, int, Gap]]:
    """Yield the first few of each kind among the `construction_gaps`."""
    for _, of_a_kind in groupby(gaps, key=lambda each: each[0]):
        yield from islice(of_a_kind, SHOWN_OF_A_KIND)


def _found_by(rival: str, row: ProbeRow, rows: Sequence[ProbeRow]) -> Tallies:
    if rival not in rivals_of(row.system):
        return row.found[BASELINE]
    system, control = rivals_of(row.system)[rival]
    owner = _row_of(system, row, rows)
    assert owner is not None
    return owner.found[control or PROBE]


def _row_of(system: str, like: ProbeRow, rows: Sequence[ProbeRow]) -> ProbeRow | None:
    wanted = like.system.language, system, like.protocol
    return next((r for r in rows if (r.system.language, r.system.name, r.protocol) == wanted), None)
