"""Where a probe finds syntax, and of which kinds, beside its rivals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np

from balustrade.fitting.kinds import PROBE
from balustrade.protocols.metric import ratio
from balustrade.results.answers import Answer, answers, with_seeds
from balustrade.results.rivals import CONTEXT_FREE, rivals_of
from balustrade.results.rows import BASELINE, Example, ParserRow, ProbeRow, ScoreRow
from balustrade.results.verdicts import VerdictSummary
from balustrade.scoring.constructions import LENGTH, LENGTH_NAMES, Tallies
from balustrade.statistics import bootstrap
from balustrade.statistics.estimates import Estimate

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
