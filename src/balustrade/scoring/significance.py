"""Tests many differences at once, so that a false finding among them has a chance of 5% in all."""

from collections.abc import Sequence

import numpy as np

from balustrade.induction.protocols import ratio
from balustrade.scoring.bootstrap import (
    FEWEST_SENTENCES,
    RESAMPLES,
    SIGNIFICANCE_LEVEL,
    Change,
    Difference,
    Floats,
)

_SEED = 2019

# A standard error below this is rounding.
_LEAST_ERROR = 1e-9


def corrected_changes(
    names: Sequence[str],
    a: Floats,
    b: Floats,
    sentences: int,
    bound: float = 1,
    freedom: Floats | None = None,
) -> list[Change]:
    """Return each change, with a p-value and an interval that allow for the number of changes.

    `a` and `b` are (1 + resamples) x changes: the scores, and then their values in each resample.
    This is Westfall and Young's max-T: a difference, in units of its standard error, is set
    against the largest such deviation in each resample. No difference can exceed `bound`.
    `freedom` is each error's degrees of freedom, if those are fewer than the sentences give.
    """
    differences = a[0] - b[0]
    deviations = (a - b)[1:] - differences
    errors = np.maximum(deviations.std(axis=0), _LEAST_ERROR)
    max_t = _as_student(
        (np.abs(deviations) / errors).max(axis=1, keepdims=True), sentences, freedom
    )
    as_far = max_t >= np.abs(differences) / errors - 1e-3
    p_values = (as_far.sum(axis=0) + 1) / (len(max_t) + 1)
    margins = errors * np.quantile(max_t, 1 - SIGNIFICANCE_LEVEL, axis=0, method="higher")
    if sentences < FEWEST_SENTENCES:
        p_values[:] = 1
    if sentences < 2:
        margins[:] = 2 * bound
    lows, highs = np.clip([differences - margins, differences + margins], -bound, bound)
    columns = np.column_stack([a[0], b[0], differences, lows, highs, p_values]).tolist()
    return [
        Change(name, in_a, in_b, Difference(*tested))
        for name, (in_a, in_b, *tested) in zip(names, columns, strict=True)
    ]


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
    of_each_draw = (by_draw - by_draw.mean(axis=0)) / np.sqrt(draws * (draws - 1))
    of_draws = np.linalg.norm(of_each_draw, axis=0)
    errors = of_draws + differences[1:].std(axis=0)
    share = ratio(of_draws, errors)
    freedom = 1 / (share**2 / (draws - 1) + (1 - share) ** 2 / max(sentences - 1, 1))
    # One normal weight for each draw keeps the correlation between the changes.
    weights = np.random.default_rng(_SEED).normal(size=(RESAMPLES, draws))
    deviations = differences[1:] - differences[0] + weights @ of_each_draw
    deviations *= ratio(errors, deviations.std(axis=0))
    widened = np.vstack([a[0], b[1:] + differences[0] + deviations])
    return corrected_changes(names, widened, b, sentences, freedom=freedom)


def _as_student(deviations: Floats, sentences: int, freedom: Floats | None) -> Floats:
    """Widen the bootstrap's normal tails to Student's, since the errors are only estimates.

    Otherwise few sentences and many heads would give too many findings.
    """
    from scipy.special import ndtr, stdtrit  # slow to import

    most = max(sentences - 1, 1)
    widened: Floats = -stdtrit(most if freedom is None else freedom, ndtr(-deviations))
    widened *= np.sqrt(sentences / most)
    return widened
