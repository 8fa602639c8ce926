"""Scores as each sentence's counts, which add up and can be resampled. Scores are fractions."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import Floats
from balustrade.scoring.cases import Case
from balustrade.scoring.kernels.counting import Spans, branching, compare

# A sentence's counts. The last four are those of `branching`, for the tree and for the reference.
EXTRACTED, RIGHT, REFERENCE, FOUND, WORDS, RIGHTWARD, LEFTWARD = range(7)
REFERENCE_RIGHTWARD, REFERENCE_LEFTWARD, COLUMNS = range(7, 10)

LENGTH_BOUNDS = (0, 10, 20, 30, 40)


def ratio(part: Any, whole: Any, empty: float = 0.0) -> Floats:
    return np.where(whole > 0, part / np.maximum(whole, 1e-300), empty)


def sentence_f1(found: Any, extracted: Any, reference: Any) -> Floats:
    """1 if neither tree has a span."""
    return ratio(2 * found, extracted + reference, empty=1.0)


def f1_of(precision: Floats, recall: Floats) -> Floats:
    return ratio(2 * precision * recall, precision + recall)


def count(case: Case, tree: Spans, protocol: str) -> tuple[Sequence[int], NDArray[np.bool]]:
    """One sentence's counts, and for each of its labels whether the tree has that span."""
    size = len(case.leaves)
    consistent, matches, *lean, found = compare(tree, case.reference, protocol == "paper")
    root = protocol != "paper" and size > 1
    right = matches if protocol == "standard" else consistent
    words = size if case.leaves.merged else case.leaves.word_of[-1] + 1
    counts = size - 1 - root, right, len(case.reference) - root, matches, words, *lean
    return counts + branching(case.reference, size), found[[place for place, _ in case.labels]]


@dataclass
class Labels:
    """The reference's labelled spans, in the order of their sentences."""

    names: dict[str, int] = field(default_factory=dict)
    ids: "array[int]" = field(default_factory=lambda: array("i"))
    per_sentence: list[int] = field(default_factory=list)

    def add(self, case: Case) -> None:
        self.ids.extend([self.names.setdefault(name, len(self.names)) for _, name in case.labels])
        self.per_sentence.append(len(case.labels))


@dataclass(frozen=True, eq=False)
class Scores:
    """`f1` is the mean over sentences under `standard`, and otherwise `corpus_f1`."""

    protocol: str
    counts: NDArray[np.int32] = field(repr=False)
    labels: Labels = field(repr=False)
    found: NDArray[np.bool] = field(repr=False)
    """For each of `labels`."""
    signature: str
    skipped: int = 0
    versus: dict[str, Any] | None = None
    """The paired test against the strongest baseline, if it was asked for."""

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> "Scores":
        """The parts' sentences together, without labels or a signature."""
        counts = np.concatenate([part.counts for part in parts])
        labels = Labels(per_sentence=[0] * len(counts))
        return cls(parts[0].protocol, counts, labels, np.empty(0, np.bool), "")

    @property
    def sentences(self) -> int:
        return len(self.counts)

    @property
    def precision(self) -> float:
        return float(self._estimates["precision"][0])

    @property
    def recall(self) -> float:
        return float(self._estimates["recall"][0])

    @property
    def f1(self) -> float:
        return float(self._estimates["f1"][0])

    @property
    def corpus_f1(self) -> float:
        return float(self._estimates["corpus_f1"][0])

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: bootstrap.interval(values) for name, values in self._estimates.items()}

    def against(self, other: "Scores", measure: str = "f1") -> dict[str, Any]:
        """A paired test. Both must be of the same sentences."""
        differences = self._estimates[measure] - other._estimates[measure]
        return {
            "difference": float(differences[0]),
            "interval": bootstrap.interval(differences),
            "p_value": bootstrap.p_value(differences),
        }

    def summary(self, details: bool = True) -> dict[str, Any]:
        values = {name: float(values[0]) for name, values in self._estimates.items()}
        return {
            **values,
            "sentences": self.sentences,
            "skipped": self.skipped,
            "intervals": self.intervals,
            **(
                {"recall_by_label": self._by_label(), "f1_by_length": self._by_length()}
                if details
                else {}
            ),
            "signature": self.signature,
            **({"versus": self.versus} if self.versus else {}),
        }

    @cached_property
    def _estimates(self) -> dict[str, Floats]:
        return self._estimate(np.ones(self.sentences, np.bool))

    def _estimate(self, included: NDArray[np.bool]) -> dict[str, Floats]:
        """Each score of the included sentences, and then its value in each resample."""
        each = self.counts.T
        own_f1 = sentence_f1(each[FOUND], each[EXTRACTED], each[REFERENCE])
        columns = np.column_stack([self.counts, own_f1, included]) * included[:, None]
        *sums, f1_sum, drawn = bootstrap.totals(columns).T
        precision, recall = ratio(sums[RIGHT], sums[EXTRACTED]), ratio(sums[FOUND], sums[REFERENCE])
        corpus_f1 = f1_of(precision, recall)

        def lean(right: int, left: int) -> Floats:
            return ratio(sums[right], sums[right] + sums[left], empty=0.5)

        f1 = ratio(f1_sum, drawn) if self.protocol == "standard" else corpus_f1
        return {
            "precision": precision,
            "recall": recall,
            "f1": np.where(drawn > 0, f1, np.nan),
            "corpus_f1": corpus_f1,
            "right_branching": lean(RIGHTWARD, LEFTWARD),
            "reference_right_branching": lean(REFERENCE_RIGHTWARD, REFERENCE_LEFTWARD),
        }

    def _by_label(self) -> dict[str, dict[str, Any]]:
        """The most frequent label first."""
        sentence_of = np.repeat(np.arange(self.sentences), self.labels.per_sentence)
        ids, names = np.asarray(self.labels.ids), list(self.labels.names)
        table = np.zeros((2, self.sentences, len(names)), np.int16)
        np.add.at(table, (self.found.astype(np.int8), sentence_of, ids), np.int16(1))
        missed, found = (bootstrap.totals(part).T for part in table)
        spans = missed + found
        recalls = ratio(found, spans, empty=np.nan)
        return {
            names[i]: _entry("recall", recalls[i]) | {"spans": int(spans[i, 0])}
            for i in np.argsort(-spans[:, 0], kind="stable")
        }

    def _by_length(self) -> dict[str, dict[str, Any]]:
        words, by_length = self.counts[:, WORDS], {}
        for low, high in pairwise([*LENGTH_BOUNDS, np.inf]):
            if (included := (low < words) & (words <= high)).any():
                name = f"{low + 1}-{high}" if high < np.inf else f"{low + 1}+"
                by_length[name] = _entry("f1", self._estimate(included)["f1"])
                by_length[name]["sentences"] = int(included.sum())
        return by_length


def _entry(name: str, estimates: Floats) -> dict[str, Any]:
    return {name: float(estimates[0]), "interval": bootstrap.interval(estimates)}
