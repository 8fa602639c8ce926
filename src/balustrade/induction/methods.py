"""The extractors. Each turns a sentence's heads into weights that add up over heads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from balustrade.attention.dump import Hardened
from balustrade.induction.kernels import balusters, chart, distances
from balustrade.induction.kernels.chart import Cells, Floats, Integers
from balustrade.induction.kernels.cohesion import cohesion
from balustrade.induction.views import View

# More than all heads' costs over a tree, so that the costs only break ties between votes.
VOTE = 2.0**20


@dataclass(frozen=True)
class Evidence:
    """Head h gives `weights[i]` to `cells[i]`, for i from `offsets[h]` up to `offsets[h + 1]`.

    With no `cells`, each head has a weight for every cell in turn. `chart.parse` explains `mode`
    and `side`.
    """

    size: int
    mode: int
    side: int
    offsets: Integers
    cells: Cells
    weights: Floats

    @classmethod
    def dense(cls, view: View, mode: int, weights: Floats) -> Self:
        offsets = np.arange(len(weights) + 1) * weights.shape[1]
        return cls(view.size, mode, view.side(), offsets, np.empty(0, np.int32), weights.ravel())

    def tree(self, heads: Sequence[int] | None = None) -> Integers:
        """The spans, in sorted order, of the tree that these heads give, or that all give."""
        chosen = np.arange(len(self.offsets) - 1) if heads is None else np.array(sorted(heads))
        arrays = self.offsets, self.cells, self.weights
        return chart.best_tree(self.size, self.mode, self.side, *arrays, chosen)


def _balusters(view: View) -> Evidence:
    rows, columns, peaks, heads = [], [], [], 0
    for part in view.parts:
        if isinstance(part, Hardened):
            row, column = np.divmod(part.cells, view.size)
            kept = row.astype(np.int32), column.astype(np.int32), part.peaks.astype(np.float64)
        else:
            kept = balusters.harden(part.ravel(), view.size)
        rows.append(kept[0] + heads * view.size)
        columns.append(kept[1])
        peaks.append(kept[2])
        heads += len(part)
    joined = np.concatenate(rows), np.concatenate(columns), np.concatenate(peaks)
    return Evidence(view.size, chart.BALUSTERS, 0, *balusters.balusters(*joined, heads, view.size))


def _gaps(view: View) -> Floats:
    return view.distances.diagonal(1, 1, 2).copy()


def _distance(view: View) -> Evidence:
    return Evidence.dense(view, chart.GAPS, _gaps(view))


def _chart(view: View) -> Evidence:
    return Evidence.dense(view, chart.SPANS, -view.costs)


def _vote(view: View) -> Evidence:
    weights = -view.costs
    distances.add_votes(weights, _gaps(view), view.side(), VOTE)
    return Evidence.dense(view, chart.SPANS, weights)


def _cohesion(view: View) -> Evidence:
    weights = np.concatenate([cohesion(np.asarray(part)) for part in view.parts])
    return Evidence.dense(view, chart.SPANS, weights)


METHODS: dict[str, Callable[[View], Evidence]] = {
    "balusters": _balusters,
    "distance": _distance,
    "chart": _chart,
    "vote": _vote,
    "cohesion": _cohesion,
}
