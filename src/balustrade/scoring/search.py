"""The greedy search over heads. Each step scores all its candidates in one pass of the kernels."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from balustrade.induction.kernels.chart import Floats, candidate_rewards
from balustrade.induction.methods import Evidence
from balustrade.scoring import bootstrap
from balustrade.scoring.cases import Case
from balustrade.scoring.kernels.counting import MATCH, span_rewards
from balustrade.scoring.scores import f1_of, ratio, sentence_f1
from balustrade.threads import thread_count

# Sentences for one call of the kernel: enough to hide the call, and few enough to copy.
BUNDLE = 64
# Objectives this close are equal. They are ratios of counts, so real differences are far larger.
TIE = 1e-12


@dataclass(frozen=True)
class Path:
    best: list[int]
    """The best set on the way, and the smallest of equals."""
    steps: list[tuple[int, float]]
    """Each step's head, and the objective once it was added or removed."""


class _Bundle:
    """Some sentences' evidence, found once, and each of their spans' reward."""

    def __init__(self, cases: Sequence[Case], evidence: Sequence[Evidence], root: bool) -> None:
        starts = np.cumsum([0, *(len(each.weights) for each in evidence[:-1])])
        self._arrays = (
            np.array([each.size for each in evidence]),
            evidence[0].mode,
            np.array([each.side for each in evidence]),
            np.stack([each.offsets for each in evidence]) + starts[:, None],
            np.concatenate([each.cells for each in evidence]),
            np.concatenate([each.weights for each in evidence]),
            np.concatenate([span_rewards(len(c.leaves), c.reference, root) for c in cases]),
        )

    def rewards(
        self, chosen: Sequence[int], candidates: Sequence[int], sign: float
    ) -> NDArray[np.int32]:
        heads = np.array(sorted(chosen), np.int64), np.array(candidates, np.int64)
        return candidate_rewards(*self._arrays, *heads, sign)


class Search:
    def __init__(
        self,
        cases: Sequence[Case],
        evidence: Callable[[Case], Evidence],
        protocol: str,
        objective: str,
        threads: int | None,
    ) -> None:
        self._protocol, self._objective, self._threads = protocol, objective, thread_count(threads)
        # Dealt out by length, so that the threads get equal work.
        count = min(len(cases), -(-len(cases) // (BUNDLE * self._threads)) * self._threads)
        dealt: list[list[Case]] = [[] for _ in range(count)]
        work = [0] * count
        for case in sorted(cases, key=lambda case: -len(case.leaves)):
            lightest = work.index(min(work))
            dealt[lightest].append(case)
            work[lightest] += (len(case.leaves) + 10) ** 3

        def bundle(part: list[Case]) -> _Bundle:
            part.sort(key=lambda case: case.index)
            return _Bundle(part, [*map(evidence, part)], protocol == "paper")

        with ThreadPoolExecutor(self._threads) as workers:
            self._bundles = list(workers.map(bundle, dealt))
        sizes = np.array([(len(c.leaves) - 1, len(c.reference)) for part in dealt for c in part])
        self._extracted, self._reference = np.maximum(sizes - (protocol != "paper"), 0).T[..., None]
        self._order = np.argsort([case.index for part in dealt for case in part])

    def alone(self, heads: int) -> Floats:
        """Each head's objective by itself, and then the same in each resample."""
        parts = [bundle.rewards([], range(heads), 1.0) for bundle in self._bundles]
        return self._score(parts, lambda counts: bootstrap.totals(counts[self._order]))

    def run(self, heads: int, adding: bool, most: int | None = None) -> Path:
        """Add heads until `most` or all are in, or remove them until one is left."""
        most = min(most or heads, heads)
        chosen = [] if adding else list(range(heads))
        visited: list[tuple[float, list[int]]] = []
        steps = []
        with ThreadPoolExecutor(self._threads) as workers:

            def score(base: list[int], candidates: list[int], sign: float) -> Floats:
                parts = workers.map(lambda b: b.rewards(base, candidates, sign), self._bundles)
                return self._score(list(parts), partial(np.sum, axis=0))

            if not adding:  # the full set is all but the first head, plus the first head
                visited.append((float(score(chosen[1:], [0], 1.0)[0]), chosen))
            title = "head addition" if adding else "head ablation"
            sets = sum(range(heads - most + 1 if adding else 2, heads + 1))
            with tqdm(desc=title, total=sets, unit=" sets", leave=False, disable=None) as bar:
                for _ in range(most if adding else heads - 1):
                    candidates = sorted({*range(heads)} - {*chosen}) if adding else chosen
                    values = score(chosen, candidates, 1.0 if adding else -1.0)
                    # The first of equals: the lowest layer, then the lowest head.
                    place = int((values >= values.max() - TIE).argmax())
                    head = candidates[place]
                    chosen = [*chosen, head] if adding else [h for h in chosen if h != head]
                    steps.append((head, float(values[place])))
                    visited.append((steps[-1][1], chosen))
                    bar.update(len(candidates))
        allowed = [visit for visit in visited if len(visit[1]) <= most]
        top = max(value for value, _ in allowed)
        return Path(min((each for value, each in allowed if value >= top - TIE), key=len), steps)

    def _score(
        self, parts: Sequence[NDArray[np.int32]], total: Callable[[NDArray[Any]], Any]
    ) -> Floats:
        """`total` adds up over the sentences."""
        rewards = np.concatenate(parts)
        matches, standard = rewards // MATCH, self._protocol == "standard"
        if standard and self._objective == "f1":
            each = sentence_f1(matches, self._extracted, self._reference)
            return np.asarray(total(each) / len(each))
        right = matches if standard else rewards & (MATCH - 1)
        precision = ratio(total(right), total(self._extracted))
        if self._objective == "precision":
            return precision
        return f1_of(precision, ratio(total(matches), total(self._reference)))
