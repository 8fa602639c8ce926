"""From sentences' counts to each measure, on the real sample and in the bootstrap's resamples."""

import numpy as np
from numpy.typing import NDArray

from balustrade.protocols.metric import Counts, Floats, ratio, statistics
from balustrade.protocols.protocol import Protocol
from balustrade.scoring.counts import SentenceCounts
from balustrade.statistics import bootstrap

# Sentences x the fields of `SentenceCounts`.
CountTable = NDArray[np.int32]


def column(counts: CountTable, name: str) -> NDArray[np.int32]:
    return counts[:, SentenceCounts._fields.index(name)]


def resampled_measures(
    protocol: Protocol, counts: CountTable, included: NDArray[np.bool] | None = None
) -> dict[str, Floats]:
    """Return each measure of the included sentences, and then its value in each resample."""
    own = statistics(Counts(*(column(counts, name) for name in Counts._fields)))
    leans = "rightward", "leftward", "reference_rightward", "reference_leftward"
    further = ("attached", "length") if protocol.arcs else leans
    columns = np.column_stack([*own, *(column(counts, name) for name in further)])
    sums = bootstrap.totals(columns if included is None else columns * included[:, None]).T
    measures = protocol.measures(sums[: len(own)])
    if protocol.arcs:
        attached, words = sums[len(own) :]
        return {"uas": ratio(attached, words, empty=np.nan), "uuas": measures.uuas}
    right, left, reference_right, reference_left = sums[len(own) :]
    return measures._asdict() | {
        "right_branching": ratio(right, right + left, empty=0.5),
        "reference_right_branching": ratio(
            reference_right, reference_right + reference_left, empty=0.5
        ),
    }
