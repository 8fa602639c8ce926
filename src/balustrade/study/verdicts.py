"""The five verdicts, and the rule that gives one. docs/probes.md has the reasons."""

from typing import Literal, TypedDict, get_args

from balustrade.study.leads import Leads
from balustrade.study.rivals import CONTEXT_FREE, WORDS_ALONE

Verdict = Literal["unknown", "none", "trace", "present", "beyond-words"]
WEAKEST_FIRST: tuple[Verdict, ...] = get_args(Verdict)

# A lead is clear if its interval lies above this. Smaller ones come and go with the probe's trees.
CLEAR = 0.02
# A rival that reads the words alone is a low estimate of what they give, so this must be larger.
CLEAR_OF_WORDS = 0.05


def verdict_of(probe: Leads, arcs: bool) -> Verdict:
    """Return the verdict on a probe of phrases, or with `arcs` on a probe of dependencies."""
    if not probe.has_enough_sentences:
        return "unknown"
    lows = {name: rival.margin.low for name, rival in probe.rivals.items()}
    least = min(low for name, low in lows.items() if name not in WORDS_ALONE)
    if least <= 0:
        return "none"
    if least <= CLEAR:
        return "trace"
    if arcs and CONTEXT_FREE not in lows:  # on arcs, the embeddings cannot stand in for it
        return "present"
    over_words = min((low for name, low in lows.items() if name in WORDS_ALONE), default=0)
    return "beyond-words" if over_words > CLEAR_OF_WORDS else "present"


class StatesSummary(TypedDict):
    """The probe on the hidden states. `difference` is its score minus that on the attention."""

    score: float
    layer: int | None
    difference: float
    interval: list[float]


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
    fitted_on: int | None
    sentences: int | None
    states: StatesSummary | None
