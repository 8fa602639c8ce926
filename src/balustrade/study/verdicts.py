"""The five verdicts, and the rule that gives one. docs/report.md has the reasons."""

from typing import Literal, TypedDict, get_args

from balustrade.study.rivals import CONTEXT_FREE, Contest

Verdict = Literal["unknown", "none", "trace", "present", "beyond-words"]
WEAKEST_FIRST: tuple[Verdict, ...] = get_args(Verdict)

# A lead is clear if its interval lies above this. Smaller ones come and go with the probe's trees.
CLEAR = 0.02
# The context-free twin is a low estimate of what words alone give, so this lead must be larger.
CLEAR_OF_WORDS = 0.05


def verdict_of(probe: Contest | None) -> Verdict:
    if probe is None or not probe.has_enough_sentences:
        return "unknown"
    least = min(rival.margin.low for name, rival in probe.rivals.items() if name != CONTEXT_FREE)
    if least <= 0:
        return "none"
    if least <= CLEAR:
        return "trace"
    words = probe.rivals.get(CONTEXT_FREE)
    return "beyond-words" if words and words.margin.low > CLEAR_OF_WORDS else "present"


class VerdictSummary(TypedDict):
    """One model in `report --json`. Without a probe, it has only its verdict."""

    verdict: Verdict
    protocol: str | None
    score: float | None
    ceiling: float | None
    rivals: dict[str, float | None]
    rival: str | None
    margin: float | None
    interval: list[float] | None
