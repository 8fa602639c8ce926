"""Tests differences between probes that were each fitted several times, on disjoint draws."""

from collections.abc import Sequence

import numpy as np

from balustrade.statistics.bootstrap import RESAMPLES, Floats
from balustrade.statistics.estimates import Change
from balustrade.statistics.max_t import corrected_changes

_SEED = 2019


def changes_over_draws(
    names: Sequence[str], a: Floats, b: Floats, by_draw: Floats, sentences: int
) -> list[Change]:
    """Return each change, with an interval that allows for the sentences and for the draws.

    `a` and `b` are (1 + resamples) x changes, from the mean over the draws. `by_draw` is draws x
    changes: each draw's own difference. The variance of their mean is added to the bootstrap's.
    A few draws tell that variance only roughly, so the tails are Student's, with Satterthwaite's
    degrees of freedom.
    """
    draws = len(by_draw)
    deviations = (by_draw - by_draw.mean(axis=0)) / np.sqrt(draws * (draws - 1))
    of_draws, of_sentences = (deviations**2).sum(axis=0), (a - b)[1:].var(axis=0)
    share = of_draws / np.maximum(of_draws + of_sentences, 1e-300)
    freedom = 1 / (share**2 / (draws - 1) + (1 - share) ** 2 / max(sentences - 1, 1))
    # One normal weight for each draw keeps the correlation between the changes.
    strays = np.random.default_rng(_SEED).normal(size=(RESAMPLES, draws)) @ deviations
    widened = np.vstack([a[:1], a[1:] + strays])
    return corrected_changes(names, widened, b, sentences, freedom=freedom)
