"""The shapes of the commands' JSON, which the library returns too. docs/commands.md has them."""

from typing import NotRequired, TypedDict

Interval = tuple[float, float]


class PairedTest(TypedDict):
    difference: float
    interval: Interval
    p_value: float
    sentences: int


class Versus(PairedTest):
    baseline: str
    f1: float
    uas: NotRequired[float]
    """In the place of `f1`, for arcs."""
    beats: list[str]


class LabelSummary(TypedDict):
    recall: float
    interval: Interval
    spans: int


class LengthSummary(TypedDict):
    f1: float
    uas: NotRequired[float]
    interval: Interval
    sentences: int


class ScoresSummary(TypedDict):
    """For arcs, `uas` and `uuas` take the place of the first six."""

    precision: float
    recall: float
    f1: float
    corpus_f1: float
    right_branching: float
    reference_right_branching: float
    uas: NotRequired[float]
    uuas: NotRequired[float]
    ceiling: float
    sentences: int
    skipped: int
    left_out: int
    split_words: float
    intervals: dict[str, Interval]
    recall_by_label: dict[str, LabelSummary]
    f1_by_length: dict[str, LengthSummary]
    signature: str
    uas_by_length: NotRequired[dict[str, LengthSummary]]
    versus: NotRequired[Versus]
    pooled: NotRequired[list[str]]
    blind: NotRequired[str]


class StabilitySummary(TypedDict):
    measure: str
    scores: list[float]
    mean: float
    standard_deviation: float
    range: Interval
    chosen: dict[str, int]


class RelationSummary(TypedDict):
    arcs: int
    head: str
    direction: str
    accuracy: float
    interval: Interval
    offset: int
    offset_accuracy: float


class SelectionSummary(ScoresSummary):
    heads: list[str]
    objective: str
    heldout: ScoresSummary | None
    curve: list[tuple[str, float]]
    stability: NotRequired[StabilitySummary]
    uuas_by_head: NotRequired[dict[str, float]]
    relations: NotRequired[dict[str, RelationSummary]]


class FitSummary(TypedDict):
    kind: str
    protocol: str
    fitted_on: int
    heads: list[str]
    heldout: ScoresSummary | None
    stability: NotRequired[StabilitySummary]
