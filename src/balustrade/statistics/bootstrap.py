"""The bootstrap over sentences. Equally many sentences get the same resamples, so scores pair."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RESAMPLES = 1000
_SEED = 2019
# For more sentences than these, the draws are kept as bytes, and widened a block at a time.
_FEW, _BLOCKS = 1500, 20


@lru_cache(maxsize=2)
def _draws(sentences: int) -> NDArray[np.number]:
    """Resamples x sentences: how often each sentence is drawn."""
    generator = np.random.default_rng(_SEED)
    draws = np.empty((RESAMPLES, sentences), np.uint8)
    for row in draws:
        row[:] = np.bincount(generator.integers(sentences, size=sentences), minlength=sentences)
    return draws.astype(np.float64) if sentences <= _FEW else draws


def totals(counts: NDArray[np.number]) -> Floats:
    """Return the column sums of sentences x columns, and then the sums in each resample."""
    values = counts.astype(np.float64)
    blocks = np.split(_draws(len(values)), 1 if len(values) <= _FEW else _BLOCKS)
    return np.vstack([values.sum(axis=0), *(block @ values for block in blocks)])


def interval(estimates: Floats) -> tuple[float, float]:
    """Return the middle 95% of the resamples' estimates. NaN marks a resample that gives none."""
    ordered = np.sort(estimates[1:][~np.isnan(estimates[1:])])
    cut = len(ordered) // 40
    return float(ordered[cut]), float(ordered[-1 - cut])


def p_value(differences: Floats) -> float:
    """Two-sided: how often a resample's difference strays from the real one by that one's size."""
    strays = np.abs(differences[1:] - differences[0]) >= abs(differences[0]) - 1e-12
    return float((strays.sum() + 1) / (RESAMPLES + 1))
