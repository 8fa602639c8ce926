"""The paper's Eq. 1 to 5, from two heads' matrices to a score, worked out by hand."""

import numpy as np
import pytest

import balustrade

# Each row's maximum, with its column. The sentence is "vine- growers suffer EOS".
PEAKS = [
    [(1, 0.9), (1, 0.7), (3, 0.6), (3, 0.6)],  # balusters (0, 1) of 0.8, and (2, 3) of 0.6
    [(0, 0.5), (2, 0.4), (2, 0.4), (3, 0.5)],  # (1, 2) of 0.4, and two single cells of 0.5
]


def test_from_attention_to_precision_and_recall():
    attention = np.empty((1, 2, 4, 4))
    for head, row in np.ndindex(2, 4):
        column, peak = PEAKS[head][row]
        attention[0, head, row] = (1 - peak) / 3
        attention[0, head, row, column] = peak
    source = balustrade.import_arrays([attention], ["vine@@ growers suffer"])

    # Eq. 3 gives (0, 1), (1, 2) and (2, 3) the weights 4/3, 2/3 and 1, and the two cells 1 each.
    # By Eq. 4, s(0, 1) = s(2, 3) = 3/4. The split after 1 scores (3/4 + 4/3 + 3/4 + 1) / 4 = 0.96,
    # that after 0 scores (2 + s(1, 3)) / 4 = 0.70, and that after 2 (s(0, 2) + 2) / 4 = 0.69.
    (tree,) = balustrade.extract(source)
    assert tree.spans == [(0, 1), (0, 3), (2, 3)]
    # The second head alone has only (1, 2), and the tie between its two trees goes to the right.
    (second,) = balustrade.extract(source, heads="L1H2")
    assert second.spans == [(0, 2), (0, 3), (1, 2)]

    # Eq. 5. The reference has the sentence, the word (0, 1), and (2, 3): EOS joins the last word.
    reference = ["(S (NP vinegrowers) (VP suffer))"]
    assert balustrade.evaluate(source, reference).f1 == 1
    scores = balustrade.evaluate(source, reference, heads="L1H2")
    assert (scores.precision, scores.recall) == pytest.approx((1 / 3, 1 / 3))
