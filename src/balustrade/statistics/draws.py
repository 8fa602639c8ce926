"""Tests differences between probes that were each fitted several times, on disjoint draws."""

from collections.abc import Sequence

import numpy as np

from balustrade.protocols.metric import ratio
from balustrade.statistics.bootstrap import RESAMPLES, Floats
from balustrade.statistics.estimates import Change
from balustrade.statistics.max_t import corrected_changes

_SEED = 2019


def changes_over_draws(
    names: Sequence[str], a: Floats, b: Floats, by_draw: Floats, sentences: int
) -> list[Change]:
    """Return each change, with an interval that allows for the sentences and for the draws.

    `a` and `b` are (1 + resamples) x changes, from the mean over the draws. `by_draw` is draws x
    changes: each draw's own difference. The standard error of their mean is added to the
    bootstrap's. Adding the variances would give too little, since a sentence that favours one side
    does so both where it is fitted on and where it is scored. A few draws tell their error only
    roughly, so the tails are Student's, with Satterthwaite's degrees of freedom.
    """
    draws, differences = len(by_draw), a - b
    deviations = (by_draw - by_draw.mean(axis=0)) / np.sqrt(draws * (draws - 1))
    of_draws = np.linalg.norm(deviations, axis=0)
    errors = of_draws + differences[1:].std(axis=0)
    share = ratio(of_draws, errors)
    freedom = 1 / (share**2 / (draws - 1) + (1 - share) ** 2 / max(sentences - 1, 1))
    # One normal weight for each draw keeps the correlation between the changes.
    weights = np.random.default_rng(_SEED).normal(size=(RESAMPLES, draws))
    strays = differences[1:] - differences[0] + weights @ deviations
    strays *= ratio(errors, strays.std(axis=0))
    widened = np.vstack([a[0], b[1:] + differences[0] + strays])
    return corrected_changes(names, widened, b, sentences, freedom=freedom)
