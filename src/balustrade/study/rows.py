"""The rows that the workflow's jobs write as JSON, and that tables and figures show."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

from balustrade.attention.heads import Head
from balustrade.induction.methods import BALUSTERS
from balustrade.induction.protocols import Protocol, find_protocol
from balustrade.scoring.bootstrap import (
    BaselineTest,
    Bleu,
    Difference,
    Estimate,
    Relation,
    Subscore,
    Tallies,
)
from balustrade.scoring.patterns import HeadPatterns, OverallPatterns
from balustrade.study.subjects import ReferenceSet, System

# A protocol is stored as its name.
StoredProtocol = Annotated[
    Protocol, PlainValidator(find_protocol), PlainSerializer(lambda protocol: protocol.name)
]


# A score, and then its value in each of the bootstrap's resamples.
Resampled = list[float]
# The kinds of `ParserRow` that were not fitted.
ALL_HEADS, SELECTED_HEADS = "all heads", "selected heads"


@dataclass(frozen=True)
class Measured:
    """What every row says: who read which sentences, and under which conditions."""

    system: System
    reference: ReferenceSet
    sentences: int
    split_words: float
    """The share of their words that have more than one subword."""

    @property
    def in_corpus(self) -> float | None:
        """The reference's `in_corpus`. What a pretrained model was trained on is not known."""
        return None if self.system.pretrained else self.reference.in_corpus


@dataclass(frozen=True)
class ChosenHeads:
    heads: tuple[Head, ...]
    objective: str
    selected_on: int
    """The number of sentences that chose them."""


@dataclass(frozen=True)
class ScoreRow(Measured):
    """One method or baseline, under one protocol and control."""

    protocol: StoredProtocol
    method: str
    """The name of the method, or of the baseline."""
    is_baseline: bool
    control: str | None
    chosen: ChosenHeads | None
    """The selected heads, or None if all heads were read."""
    precision: Estimate
    recall: Estimate
    f1: Estimate
    corpus_f1: Estimate
    right_branching: Estimate
    reference_right_branching: Estimate
    by_label: list[Subscore]
    by_length: list[Subscore]
    test: BaselineTest | None
    """The test against the strongest baseline. A baseline itself has None."""
    signature: str
    ceiling: float
    resampled: Resampled
    """F1, and then its value in each resample."""
    on_controls: dict[str, Resampled]
    """The resampled F1 on each control that is a rival, whether or not that has its own row."""
    blind: str | None
    """Why the method would give much the same trees from any attention, if it would."""

    @property
    def reads_the_model(self) -> bool:
        """Whether it is of the model's own attention, and of no baseline or control."""
        return not self.is_baseline and self.control is None

    @property
    def by_the_papers_method(self) -> bool:
        return self.reads_the_model and self.method == BALUSTERS.name


@dataclass(frozen=True)
class SelectionRow(Measured):
    """One of the paper's two searches. Gains are over all heads, on the same sentences."""

    direction: str
    chosen: ChosenHeads
    best: float
    """The chosen heads' objective, on the sentences that chose them."""
    curve: list[tuple[Head, float]]
    layers: tuple[int, ...]
    """The numbers of the model's layers that have attention."""
    precision_gain: Difference
    recall_gain: Difference
    f1_gain: Difference
    heldout_f1_gain: Difference | None
    signature: str


@dataclass(frozen=True)
class Profile:
    """A method's F1 under a protocol, from each head alone and from each layer's heads together."""

    method: str
    protocol: StoredProtocol
    heads: list[tuple[Head, Estimate]]
    layers: list[tuple[int, Estimate]]
    baseline: str
    """The strongest baseline on the same sentences."""
    baseline_f1: float
    blind: str | None
    """Why the method cannot see this attention, if it cannot."""

    def best_head(self, layer: int | None = None) -> tuple[Head, Estimate]:
        """Return the head with the highest F1: of one layer, or of all."""
        among = (pair for pair in self.heads if layer in (None, pair[0].layer))
        return max(among, key=lambda pair: pair[1].value)


@dataclass(frozen=True)
class HeadsRow(Measured):
    """The patterns and scores of a system's heads."""

    heads: list[HeadPatterns]
    overall: OverallPatterns
    profiles: list[Profile]
    """One for the paper's method, and one for the method that `figures` names, if it differs."""


@dataclass(frozen=True)
class ParserRow(Measured):
    """A fitted parser, or a plain one beside it, on the sentences that fitting holds out."""

    protocol: StoredProtocol
    kind: str
    """The kind of parser: `probe`, `no trees`, `selected heads` or `all heads`."""
    trees: int
    """The number of reference trees that it has seen."""
    fitted_in: str
    """The language of those trees."""
    control: str | None
    """What it read in place of the attention: a control, the embeddings or the hidden states."""
    score: Estimate
    """F1, or UAS."""
    uuas: Estimate | None
    resampled: Resampled
    ceiling: float
    test: BaselineTest
    weights: list[tuple[Head, float]]
    """How much each head counts. Empty if all count the same."""
    reached: int
    """All the trees that it has seen are among the treebank's first `reached` sentences."""
    signature: str
    blind: str | None
    baseline: Estimate
    """The score of the baseline that the `test` names."""
    causal: bool
    """Whether the model attends only backwards. Then no parser is fitted without trees."""
    las: Estimate | None = None
    """The labelled attachment score, for a probe that also labels its arcs."""
    layer: int | None = None
    """The layer that a probe on the hidden states reads."""

    @property
    def recipe(self) -> tuple[Protocol, str, int, str]:
        """How it was fitted. Its rivals were fitted in the same way."""
        return self.protocol, self.kind, self.trees, self.fitted_in


@dataclass(frozen=True)
class Example:
    """One held-out sentence. Each tree is a list of spans; or, for arcs, of (word, its head)."""

    words: list[str]
    reference: list[tuple[int, int]]
    labels: list[str]
    """The labels of the reference's spans."""
    probe: list[tuple[int, int]]


@dataclass(frozen=True)
class ProbeRow(Measured):
    """Where a system's probes find syntax, and of which kinds, on the same held-out sentences."""

    protocol: StoredProtocol
    layers: dict[str, Resampled]
    """The score of a probe on each layer alone. Empty for an untrained twin."""
    constructions: Tallies
    """How often each label, relation and arc length occurs in the reference."""
    found: dict[str, Tallies]
    """How many of those were found: by the `PROBE`, the `BASELINE`, or a control's probe."""
    example: Example
    trees: int
    """The number of reference trees that the probes have seen."""
    state_layers: dict[str, Resampled] = field(default_factory=dict)
    """The score of a probe on each layer's hidden states, if the dump has them."""


@dataclass(frozen=True)
class ArcHeadsRow(Measured):
    """What single heads know of dependencies, on the same held-out sentences."""

    uuas: list[tuple[Head, Estimate]]
    """The score of the spanning trees from each head alone."""
    relations: list[Relation]
    trees: int
    """The number of reference trees that chose each relation's head."""


@dataclass(frozen=True)
class BleuRow:
    system: str
    bleu: Bleu


@dataclass(frozen=True)
class Variant:
    """The results of one config of a sweep."""

    name: str
    scores: list[ScoreRow]
    heldout: list[ScoreRow]
    bleu: list[BleuRow]
