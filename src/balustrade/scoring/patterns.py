"""The patterns of the paper's section 4, measured. docs/method.md gives the definitions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.heads import Head, all_heads
from balustrade.attention.source import Attention, ModelAttention, Sentence
from balustrade.induction.protocols import Floats, ratio
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import Estimate
from balustrade.treebanks.reference import is_punctuation

SHIFTS = (-1, 1, -2, 2, -3, 3)
LENGTHS = ("2", "3", "4", "5+")
# In a shorter sentence every position is near the diagonal and near the end.
MIN_POSITIONS = 5
# Words that share this many first letters are similar.
STEM = 5
# A run over more of the sentence than this is a single bar, and no balustrade.
LONGEST_SHARE = 0.8
# A baluster's column is at most this far from its rows, or as far as it is long.
REACH = 3
# The shares of rows from which a pattern counts as whole, and as partial.
WHOLE, PARTIAL = 0.9, 0.4
CLASSES = (
    "diagonal",
    "partial diagonal",
    "shifted diagonal",
    "balustrade",
    "end",
    "similar",
    "none",
)


@dataclass(frozen=True)
class HeadPatterns:
    """How strongly one head shows each pattern, and the class that this puts it in."""

    head: Head
    kind: str
    """One of `CLASSES`."""
    measures: dict[str, int | float]
    """By their names in docs/method.md. All but `shift` and `baluster_length` are shares."""
    f1: Estimate | None
    """The head's own score, if there are reference trees."""


@dataclass(frozen=True)
class OverallPatterns:
    """The patterns of all heads together."""

    balustrade: Estimate
    balustrade_hardened: Estimate
    peakedness: Estimate
    baluster_length: Estimate | None
    """None if there is no baluster."""


@dataclass(frozen=True)
class Patterns:
    counts: dict[str, Floats]
    """For each pattern, its count in each sentence and head: sentences x heads."""
    measured: list[Head]

    @classmethod
    def of(
        cls, sentences: Iterable[tuple[Sentence, Attention]], layer_numbers: Sequence[int] = ()
    ) -> Self:
        """Measure the sentences. Those that are too short count only if all are."""
        measured = []
        for sentence, attention in sentences:
            measured.append(_counts(sentence, attention.reshape(-1, *attention.shape[2:])))
            layers, per_layer = attention.shape[:2]
        measured = [each for each in measured if each["rows"][0] >= MIN_POSITIONS] or measured
        counts = {name: np.stack([each[name] for each in measured]) for name in measured[0]}
        return cls(counts, all_heads(layer_numbers or layers, per_layer))

    @classmethod
    def of_model(cls, source: ModelAttention) -> Self:
        read = (index for index in range(len(source)) if source.sentence(index).subwords)
        sentences = ((source.sentence(index), source.attention(index)) for index in read)
        return cls.of(sentences, source.layer_numbers)

    def heads(self, own_f1: Sequence[Estimate] | None = None) -> list[HeadPatterns]:
        classes, columns = self._classes_and_measures()
        return [
            HeadPatterns(
                head,
                CLASSES[classes[index]],
                {name: values[index].item() for name, values in columns.items()},
                own_f1[index] if own_f1 else None,
            )
            for index, head in enumerate(self.measured)
        ]

    def overall(self) -> OverallPatterns:
        names = "rows", "balusters", "balustrade", "balustrade_hardened", "peakedness"
        sums = np.column_stack([self.counts[name].sum(axis=1) for name in names])
        rows, balusters, in_balusters, with_flat_rows, peaks = bootstrap.totals(sums).T
        return OverallPatterns(
            Estimate.of(in_balusters / rows),
            Estimate.of(with_flat_rows / rows),
            Estimate.of(peaks / rows),
            Estimate.of(ratio(in_balusters, balusters, empty=np.nan)) if balusters[0] else None,
        )

    def _classes_and_measures(self) -> tuple[NDArray[np.int64], dict[str, NDArray[Any]]]:
        """Return each head's place in `CLASSES`, and each measure for all heads."""
        shifted = np.stack([self.counts[f"shift{k}"] for k in SHIFTS])
        shift = shifted.sum(axis=1).argmax(axis=0)
        counts = self.counts | {"shifted": np.take_along_axis(shifted, shift[None, None], 0)[0]}
        totals = {name: values.sum(axis=0) for name, values in counts.items()}

        scores, each = _shares(totals), _shares(counts)
        each["similar"] = np.where(counts["repeated"], each["similar"], scores["similar"])
        classes, diagonal = _classify(scores), each["diagonal"]
        balusters = np.maximum(totals["balusters"], 1)
        return classes, {
            "diagonal": scores["diagonal"],
            "partial_diagonal": ((diagonal >= PARTIAL) & (diagonal < WHOLE)).mean(axis=0),
            "shifted_diagonal": scores["shifted"],
            "shift": np.array(SHIFTS)[shift],
            **{name: scores[name] for name in ("balustrade", "end", "similar", "peakedness")},
            "consistency": (_classify(each) == classes).mean(axis=0),
            "baluster_length": totals["balustrade"] / balusters,
            **{f"length_{k}": totals[f"length{k}"] / balusters for k in LENGTHS},
        }


def _shares(counts: dict[str, Floats]) -> dict[str, Floats]:
    names = ("diagonal", "shifted", "balustrade", "end", "peakedness")
    shares = {name: counts[name] / counts["rows"] for name in names}
    return shares | {"similar": counts["similar"] / np.maximum(counts["repeated"], 1)}


def _classify(scores: dict[str, Floats]) -> NDArray[np.int64]:
    """Return the place in `CLASSES` of the first rule that holds."""
    diagonal, balustrade = scores["diagonal"], scores["balustrade"]
    rules = {
        "similar": scores["similar"] >= 0.5,
        "diagonal": diagonal >= WHOLE,
        "shifted diagonal": scores["shifted"] >= 0.6,
        "end": scores["end"] >= 0.6,
        "balustrade": (balustrade >= PARTIAL) & (balustrade > diagonal),
        "partial diagonal": diagonal >= PARTIAL,
    }
    return np.select([*rules.values()], [*map(CLASSES.index, rules)], CLASSES.index("none"))


def _counts(sentence: Sentence, heads: Attention) -> dict[str, Floats]:
    """Return, for each head, sums over the sentence's rows."""
    size = heads.shape[1]
    rows, target = np.arange(size), heads.argmax(axis=2)
    peaks = np.take_along_axis(heads, target[..., None], axis=2)
    # A row points nowhere if it has equal maxima, or is nearly flat.
    untied = (heads == peaks).sum(axis=2) == 1
    clear = untied & (peaks[..., 0] >= min(3 / size, 0.5))
    marks = np.array([w is None or is_punctuation(sentence.words[w]) for w in sentence.word_of])
    ending = np.logical_and.accumulate(marks[::-1])[::-1] | (rows == size - 1)
    lengths = _balusters(target, clear, ending)
    capped = np.minimum(lengths, 5)

    stems = np.unique(_stems(sentence), return_inverse=True)[1]
    alike = (stems[:, None] == stems) & (rows[:, None] != rows)
    copies = alike.sum(axis=1)
    repeated = copies > 0
    # Even attention over m instances gives the other ones (m - 1) / m.
    to_copies = (heads[:, repeated] * alike[repeated]).sum(axis=2) * (1 + 1 / copies[repeated])
    per_row = {
        "rows": np.ones_like(clear),
        "peakedness": peaks[..., 0],
        "diagonal": clear & (target == rows),
        **{f"shift{k}": clear & (target == rows + k) for k in SHIFTS},
        "end": clear & (marks | ending)[target],
        "balustrade": lengths,
        "balustrade_hardened": _balusters(target, untied, ending),
        "balusters": lengths > 0,
        **{f"length{name}": capped == k for k, name in enumerate(LENGTHS, 2)},
        "similar": np.minimum(to_copies, 1),
        "repeated": np.ones_like(to_copies),
    }
    return {name: values.sum(axis=1, dtype=np.float64) for name, values in per_row.items()}


def _balusters(
    target: NDArray[np.intp], pointing: NDArray[np.bool], ending: NDArray[np.bool]
) -> NDArray[np.intp]:
    """Heads x rows: each baluster's length in its first row, and 0 elsewhere."""
    size = target.shape[1]
    starts = np.ones_like(pointing)
    starts[:, 1:] = (target[:, 1:] != target[:, :-1]) | ~pointing[:, 1:] | ~pointing[:, :-1]
    run = starts.cumsum().reshape(target.shape)
    first, length = np.arange(size), np.bincount(run.ravel())[run] * starts
    near = np.maximum(first - target, target - (first + length - 1)) <= np.maximum(length, REACH)
    counted = (length >= 2) & (length <= LONGEST_SHARE * size) & near & ~ending[target]
    return np.where(counted, length, 0)


def _stems(sentence: Sentence) -> list[str]:
    """Return each subword's stem. Those with the same stem count as similar."""
    bare = (piece.strip("▁Ġ#@ ") or piece for piece in sentence.subwords)
    return [piece.casefold()[:STEM] for piece in bare]
