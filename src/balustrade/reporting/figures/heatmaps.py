"""Attention from black to white, with output states as rows (the paper's Figure 1 and appendix)."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from balustrade.attention.heads import Head
from balustrade.attention.source import Attention
from balustrade.induction.equations import harden
from balustrade.reporting.figures.canvas import FONT_SIZE, MARGIN, ROW, inches, place
from balustrade.reporting.figures.trees import TITLE, Drawing, draw_leaves, leaves_width

GREYS = "White is a head's largest weight, and the greys follow the square root."
OUTLINE = "#ffb000"
AXIS_TITLE, GAP = 0.25, 0.15
IN_A_ROW, THUMBNAIL, THUMBNAILS_IN_A_ROW = 3, 1.1, 16


def _greys(matrix: Attention) -> PowerNorm:
    """Most weights are small, and would be black on a plain scale."""
    return PowerNorm(0.5, 0, float(matrix.max()))


def _draw(axes: Axes, matrix: Attention, tokens: Sequence[str], title: str) -> None:
    axes.imshow(matrix, cmap="gray", norm=_greys(matrix), interpolation="none", aspect="auto")
    axes.set(xticks=[], yticks=[], title=title)
    # As plain text, which is drawn many times faster than ticks.
    below = axes.get_xaxis_transform()
    for column, token in enumerate(tokens):
        axes.text(
            column, -0.3 / len(tokens), token, transform=below, rotation=90, ha="center", va="top"
        )


def heatmaps(matrices: Mapping[str, Attention], tokens: Sequence[str]) -> Figure:
    """Draw each matrix under its title, with the subwords along its sides."""
    side, labels = len(tokens) * ROW, inches(tokens) + 0.1
    left, columns = MARGIN + AXIS_TITLE + labels, min(len(matrices), IN_A_ROW)
    wide = max(side, inches([*matrices, "input state"], FONT_SIZE + 1)) + GAP
    high = TITLE + side + labels + AXIS_TITLE
    figure = Figure((left + columns * wide, -(-len(matrices) // columns) * high + MARGIN))
    beyond = -(labels + 0.05) / side
    for index, (title, matrix) in enumerate(matrices.items()):
        row, column = divmod(index, columns)
        x = left + column * wide + (wide - GAP - side) / 2
        axes = place(figure, x, row * high + TITLE, side, side)
        _draw(axes, matrix, tokens, title)
        at = axes.transAxes
        axes.text(0.5, beyond, "input state", transform=at, ha="center", va="top")
        if column == 0:
            axes.text(
                beyond, 0.5, "output state", transform=at, rotation=90, ha="right", va="center"
            )
            for position, token in enumerate(tokens):
                axes.text(-0.8, position, token, ha="right", va="center_baseline")
    return figure


def balustrades(heads: Mapping[str, Attention], tokens: Sequence[str], tree: Drawing) -> Figure:
    """Some heads with their balusters outlined, and a tree, all on the same rows."""
    size, side = len(tokens), len(tokens) * ROW
    right = MARGIN + len(heads) * (side + GAP) - GAP
    width = right + leaves_width(tokens) + tree.width(size) + MARGIN
    figure = Figure((width, TITLE + side + leaves_width(tokens) + MARGIN))
    for index, (name, matrix) in enumerate(heads.items()):
        axes = place(figure, MARGIN + index * (side + GAP), TITLE, side, side)
        _draw(axes, matrix, tokens, name)
        for column, cells in enumerate(harden(matrix).T > 0):
            for kept, run in groupby(range(size), key=cells.__getitem__):
                if len(rows := [*run]) > 1 and kept:
                    corner = column - 0.5, rows[0] - 0.5
                    axes.add_patch(
                        Rectangle(corner, 1, len(rows), fill=False, color=OUTLINE, lw=1.2)
                    )
    draw_leaves(figure, right, TITLE, tokens)
    tree.draw(figure, right + leaves_width(tokens), TITLE, size, leftward=False)
    return figure


def sheet(attention: Attention, names: Sequence[Head]) -> Figure:
    """Draw all heads, layer by layer."""
    layers, heads = attention.shape[:2]
    columns = min(heads, THUMBNAILS_IN_A_ROW)
    rows = -(-heads // columns)
    wide, high = THUMBNAIL + 0.08, THUMBNAIL + 0.22
    size = columns * wide + 2 * MARGIN, layers * rows * high + 2 * MARGIN
    figure = Figure(size)
    axes = place(figure, 0, 0, *size)
    axes.set_axis_off()
    for (layer, head), name in zip(np.ndindex(layers, heads), names, strict=True):
        x, y = (
            MARGIN + head % columns * wide,
            MARGIN + (layer * rows + head // columns) * high + 0.2,
        )
        extent = x, x + THUMBNAIL, y + THUMBNAIL, y
        matrix = attention[layer, head]
        axes.imshow(matrix, "gray", norm=_greys(matrix), extent=extent, interpolation="none")
        axes.text(x + THUMBNAIL / 2, y - 0.03, str(name), ha="center", va="bottom")
    axes.set(xlim=(0, size[0]), ylim=(size[1], 0))
    return figure
