"""The trials of masking and of cutting as jobs store them, and the tests that they add up to."""

from collections.abc import Iterable
from dataclasses import dataclass

from balustrade.interventions.cuts import Cuts, CutSentence
from balustrade.interventions.effects import Ablation, Trial
from balustrade.study.subjects import System


@dataclass(frozen=True)
class TrialRow:
    system: System
    trial: Trial


@dataclass(frozen=True)
class SystemAblation:
    system: System
    ablation: Ablation


def ablations(rows: Iterable[TrialRow]) -> list[SystemAblation]:
    """Return a test for each system and mask, in the order that they came."""
    tests: dict[tuple[System, str], list[Trial]] = {}
    for row in rows:
        key = row.system, row.trial.conditions.mask
        tests.setdefault(key, []).append(row.trial)
    return [SystemAblation(system, Ablation.of(trials)) for (system, _), trials in tests.items()]


@dataclass(frozen=True)
class CutRow:
    system: System
    sentence: CutSentence


def cuts_by_system(rows: Iterable[CutRow]) -> dict[System, Cuts]:
    """Return each system's test, in the order that they came."""
    tests: dict[System, list[CutSentence]] = {}
    for row in rows:
        tests.setdefault(row.system, []).append(row.sentence)
    return {system: Cuts.of(sentences) for system, sentences in tests.items()}
