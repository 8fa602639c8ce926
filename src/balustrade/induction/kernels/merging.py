"""From attention between subwords to attention between words."""

import numpy as np
from numpy.typing import NDArray

from balustrade.compiled.cache import kernel
from balustrade.induction.kernels.chart import Floats, Integers


@kernel
def merge(matrices: NDArray[np.float32], leaf_of: Integers, size: int) -> Floats:
    """Sum a leaf's columns, average its rows, drop the positions of leaf -1, and renormalise.

    Renormalising does the averaging too. A row that is left empty attends to itself.
    """
    merged = np.zeros((len(matrices), size, size))
    for head in range(len(matrices)):
        for i, row in enumerate(leaf_of):
            if row >= 0:
                for j, column in enumerate(leaf_of):
                    if column >= 0:
                        merged[head, row, column] += matrices[head, i, j]
        for row in range(size):
            mass = merged[head, row].sum()
            if mass <= 0:
                merged[head, row, row] = mass = 1.0
            for column in range(size):
                merged[head, row, column] /= mass
    return merged
