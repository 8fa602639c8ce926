"""The rivals: simpler things that a model's score must beat. docs/probes.md explains each.

To add one, add an entry to `RIVALS`. The workflow then dumps and probes it, and it appears in the
verdict, the JSON, the tables and the figures.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from balustrade.probes.kinds import EMBEDDINGS

# The strongest tree of a fixed shape. It reads nothing, so it is no entry of `RIVALS`.
BASELINE = "baseline"
UNTRAINED, CONTEXT_FREE = "untrained", "context-free"


@dataclass(frozen=True)
class RivalKind:
    name: str
    """Its key in the JSON, and its column in the tables."""
    label: str
    """Its name in a figure."""
    title: str
    """Its name in a sentence, as in "3 points above distance alone"."""
    twin: str | None = None
    """The copy of the model whose dump it reads. With None, it reads the model's own dump."""
    options: Mapping[str, object] = field(default_factory=dict)
    """The options of `attend` that make this twin from the trained weights."""
    control: str | None = None
    """What it reads in place of that dump's attention: a control's name, or `EMBEDDINGS`."""
    words_alone: bool = False
    """Whether it estimates what the words give without their context."""


RIVALS = {
    each.name: each
    for each in [
        RivalKind(UNTRAINED, "untrained twin", "the untrained model", twin=UNTRAINED),
        RivalKind("random", "random attention", "random attention", UNTRAINED, control="random"),
        RivalKind("distance", "distance alone", "distance alone", control="distance"),
        RivalKind(
            CONTEXT_FREE,
            "context-free twin",
            "the same model without context",
            twin=CONTEXT_FREE,
            options={"context_free": True},
            words_alone=True,
        ),
        RivalKind(
            EMBEDDINGS,
            "word embeddings",
            "a probe on its word embeddings",
            control=EMBEDDINGS,
            words_alone=True,
        ),
    ]
}
# The twins that keep the trained weights. Each trained model gets a dump of each.
TWINS = {name: kind for name, kind in RIVALS.items() if kind.options}
WORDS_ALONE = [name for name, kind in RIVALS.items() if kind.words_alone]
