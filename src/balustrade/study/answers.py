"""Does a model's attention hold syntax, where, and of which kinds? Each is tested."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np

from balustrade.induction.protocols import PAPER, WORDS, Protocol, ratio
from balustrade.probes.kinds import NO_TREES, PROBE, STATES
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import LENGTH, LENGTH_NAMES, Difference, Estimate, Tallies
from balustrade.study.leads import Leads, MethodLeads, Rival, parser_leads
from balustrade.study.rivals import BASELINE, CONTEXT_FREE, RIVALS, UNTRAINED
from balustrade.study.rows import Example, ParserRow, ProbeRow, ScoreRow
from balustrade.study.subjects import System
from balustrade.study.verdicts import (
    WEAKEST_FIRST,
    StatesSummary,
    Verdict,
    VerdictSummary,
    verdict_of,
)

PAPERS_METHOD = "the paper's method"


@dataclass(frozen=True)
class Reading:
    """One way of getting trees from a model's attention, with its score and its leads."""

    name: str
    """Which way it is: `PAPERS_METHOD`, `NO_TREES` or `PROBE`."""
    trees: int
    score: Estimate
    leads: Leads
    row: ScoreRow | ParserRow
    states: "StatesComparison | None" = None


@dataclass(frozen=True)
class StatesComparison:
    """The probe on the hidden states, beside the probe on the attention."""

    row: ParserRow
    difference: Difference
    """Its score minus that of the probe on the attention, on the same sentences."""

    def summary(self) -> StatesSummary:
        return {
            "score": self.row.score.value,
            "layer": self.row.layer,
            "difference": self.difference.value,
            "interval": [*self.difference.interval],
        }


@dataclass(frozen=True)
class Answer:
    """All the readings of one trained system, and the verdict that they give."""

    system: System
    readings: list[Reading]
    papers_test: dict[Protocol, list[Rival]]
    """For a translator: what the paper's method has to beat, under `paper` and under `words`."""

    @property
    def probe(self) -> Reading | None:
        """The probe that decides: the one of arcs if there is one, and else that of phrases."""
        probes = (reading for reading in self.readings if reading.name == PROBE)
        return max(probes, key=lambda reading: reading.row.protocol.arcs, default=None)

    @property
    def unaided(self) -> list[Reading]:
        """The readings that see no trees, without those that cannot see this model."""
        return [each for each in self.readings if each.name != PROBE and not each.row.blind]

    @property
    def best_unaided(self) -> Reading | None:
        """Of the readings that see no trees and beat their rivals, the one with the widest lead."""
        winners = (each for each in self.unaided if each.leads.wins)
        return max(winners, key=lambda each: each.leads.strongest().margin.value, default=None)

    @property
    def is_judged(self) -> bool:
        """Whether the pages give its verdict. A translator without a probe has the paper's test."""
        return self.system.pretrained or self.probe is not None

    @property
    def found_syntax(self) -> bool:
        return self.verdict not in ("none", "unknown")

    @property
    def verdict(self) -> Verdict:
        probe = self.probe
        return verdict_of(probe.leads, probe.row.protocol.arcs) if probe else "unknown"

    @property
    def measured(self) -> ScoreRow | ParserRow:
        return (self.probe or self.readings[0]).row

    def summary(self) -> VerdictSummary:
        probe = self.probe
        strongest = probe.leads.strongest() if probe else None
        return {
            "verdict": self.verdict,
            "protocol": probe.row.protocol.name if probe else None,
            "score": probe.score.value if probe else None,
            "ceiling": probe.row.ceiling if probe else None,
            "rivals": probe.leads.scores() if probe else dict.fromkeys([BASELINE, *RIVALS]),
            "rival": strongest.name if strongest else None,
            "margin": strongest.margin.value if strongest else None,
            "interval": [*strongest.margin.interval] if strongest else None,
            "fitted_on": probe.trees if probe else None,
            "sentences": probe.row.sentences if probe else None,
            "states": probe.states.summary() if probe and probe.states else None,
        }


def answers(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> list[Answer]:
    """Return an answer for each trained system, the pretrained ones first."""
    methods, found = MethodLeads(scores), []
    all_parsers = [row for row in with_most_trees(fitted) if row.kind in (NO_TREES, PROBE)]
    for system in dict.fromkeys(row.system for row in scores if row.system.trained):
        own = [row for row in scores if row.system == system and row.by_the_papers_method]
        # A pool has no subwords of its own, and so cannot be scored under the paper's protocol.
        papers = [row for row in own if row.protocol == PAPER] or own[:1]
        parsers = [row for row in all_parsers if row.system == system]
        tests, readings = len(papers) + len(parsers), []
        for paper in papers:
            if leads := methods.leads(paper, tests):
                readings.append(Reading(PAPERS_METHOD, 0, paper.f1, leads, paper))
        readings += [parser_reading(row, fitted, tests) for row in parsers]
        tested = [row for row in own if row.protocol in (PAPER, WORDS) and not system.pretrained]
        papers_test = {row.protocol: list(_papers_rivals(row, scores)) for row in tested}
        found.append(Answer(system, readings, papers_test))
    return sorted(found, key=lambda answer: not answer.system.pretrained)


def parser_reading(row: ParserRow, fitted: Sequence[ParserRow], tests: int = 1) -> Reading:
    """Set a fitted parser against its rivals, and against any probe on the hidden states."""
    wanted, states = (row.system, row.recipe, STATES), None
    if other := next((r for r in fitted if (r.system, r.recipe, r.control) == wanted), None):
        difference = Difference.tested(np.subtract(other.resampled, row.resampled), row.sentences)
        states = StatesComparison(other, difference)
    return Reading(row.kind, row.trees, row.score, parser_leads(row, fitted, tests), row, states)


def _papers_rivals(own: ScoreRow, scores: Sequence[ScoreRow]) -> Iterator[Rival]:
    """Yield `rbal`, `lbal` and the untrained twin. Over words, every baseline counts."""
    for row in scores:
        if (row.system.language, row.protocol) != (own.system.language, own.protocol):
            continue
        if row.system.name == own.system.untrained and row.by_the_papers_method:
            name = UNTRAINED
        elif row.system == own.system and row.is_baseline:
            name = row.method
        else:
            continue
        if name in ("rbal", "lbal", UNTRAINED) or own.protocol == WORDS:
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
    margin = answer.probe.leads.strongest().margin.value if answer.probe else 0
    return WEAKEST_FIRST.index(answer.verdict), margin


def with_most_trees(fitted: Sequence[ParserRow]) -> list[ParserRow]:
    """Leave out the controls, and each probe that has fewer trees than another of its system."""
    own = sorted((row for row in fitted if row.control is None), key=lambda row: row.trees)
    kept = {(row.system, row.protocol, row.kind): row for row in own}
    return [row for row in fitted if kept.get((row.system, row.protocol, row.kind)) is row]


# People are shown so many of the most frequent labels or relations.
SHOWN_OF_A_KIND = 6


@dataclass(frozen=True)
class PartScore:
    """The probe's score on one layer or construction, beside a rival's."""

    name: str
    own: Estimate
    rival: Estimate | None
    lead: Estimate | None
    states: Estimate | None = None
    """For a layer: the score of a probe on its hidden states."""

    @classmethod
    def of(cls, name: str, own: bootstrap.Floats, rival: bootstrap.Floats | None) -> "PartScore":
        if rival is None:
            return cls(name, Estimate.of(own), None, None)
        return cls(name, Estimate.of(own), Estimate.of(rival), Estimate.of(own - rival))


@dataclass(frozen=True)
class Finding:
    """All that the report's first page says of one model. Without a probe, it has only answers."""

    seeds: list[Answer]
    """An answer for each seed, the weakest first. The other fields are about that one."""
    layers: Sequence[PartScore] = ()
    constructions: Sequence[PartScore] = ()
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
        replace(part, name=f"length {part.name}") if kind == LENGTH else part
        for kind, _, part in frequent(construction_scores(row, rows, probe.leads.strongest().name))
    ]
    return Finding(seeds, layer_scores(row, rows), constructions, row.example)


def layer_scores(row: ProbeRow, rows: Sequence[ProbeRow]) -> list[PartScore]:
    """Set each layer's probe against that of the same layer of the context-free twin."""
    twin = _row_of(row.system.twin(CONTEXT_FREE).name, row, rows)
    # By their order, since a pool's layers are named after their dumps.
    theirs = [*map(np.array, twin.layers.values())] if twin else [None] * len(row.layers)
    states = {name: Estimate.of(np.array(each)) for name, each in row.state_layers.items()}
    return [
        replace(PartScore.of(name, np.array(own), rival), states=states.get(name))
        for (name, own), rival in zip(row.layers.items(), theirs, strict=True)
    ]


def construction_scores(
    row: ProbeRow, rows: Sequence[ProbeRow], rival: str
) -> Iterator[tuple[str, int, PartScore]]:
    """Yield each construction's kind and count, and its recall beside that of the named rival."""
    theirs = _found_by(rival, row, rows)
    for kind, by_name in row.constructions.items():
        most_frequent = sorted(by_name, key=lambda name: (-sum(by_name[name]), name))
        for name in [n for n in LENGTH_NAMES if n in by_name] if kind == LENGTH else most_frequent:
            counts = [by_name[name], row.found[PROBE][kind][name], theirs[kind][name]]
            total, *found = bootstrap.totals(np.transpose(counts)).T
            own, other = (ratio(each, total, empty=np.nan) for each in found)
            yield kind, int(total[0]), PartScore.of(name, own, other)


def frequent(parts: Iterable[tuple[str, int, PartScore]]) -> Iterator[tuple[str, int, PartScore]]:
    """Yield the first few of each kind among the `construction_scores`."""
    for _, of_a_kind in groupby(parts, key=lambda each: each[0]):
        yield from islice(of_a_kind, SHOWN_OF_A_KIND)


def _found_by(rival: str, row: ProbeRow, rows: Sequence[ProbeRow]) -> Tallies:
    if not (kind := RIVALS.get(rival)):
        return row.found[BASELINE]
    owner = _row_of(row.system.owner_of(kind), row, rows)
    assert owner is not None
    return owner.found[kind.control or PROBE]


def _row_of(system: str, like: ProbeRow, rows: Sequence[ProbeRow]) -> ProbeRow | None:
    wanted = like.system.language, system, like.protocol
    return next((r for r in rows if (r.system.language, r.system.name, r.protocol) == wanted), None)
