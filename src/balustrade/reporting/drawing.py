"""Draws trees and heatmaps of attention, as in the paper's Figures 1 to 3."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from balustrade.attention.heads import Head
from balustrade.attention.source import Attention
from balustrade.induction.equations import consistent, harden
from balustrade.reporting.canvas import FONT_SIZE, GREY, MARGIN, ORANGE, ROW, inches, place
from balustrade.treebanks.reference import Span

TITLE = 0.3


@dataclass(frozen=True)
class Drawing:
    title: str
    spans: Collection[Span]
    crossing: Collection[Span] = ()
    labels: Mapping[Span, str] = field(default_factory=dict)

    @property
    def step(self) -> float:
        """Inches from one level to the next."""
        return max(0.14, inches(self.labels.values()) + 0.1)

    def nodes(self, size: int) -> dict[Span, tuple[int, float, list[Span]]]:
        """Return each span's and leaf's level, row and children."""
        nodes: dict[Span, tuple[int, float, list[Span]]] = {(i, i): (0, i, []) for i in range(size)}
        top = {leaf: (leaf, leaf) for leaf in range(size)}  # the largest node so far, by its start
        for first, last in sorted(self.spans, key=lambda span: span[1] - span[0]):
            children = [top[first]]
            while children[-1][1] < last:
                children.append(top[children[-1][1] + 1])
            level = 1 + max(nodes[child][0] for child in children)
            nodes[first, last] = (
                level,
                (nodes[children[0]][1] + nodes[children[-1]][1]) / 2,
                children,
            )
            top[first] = first, last
        return nodes

    def width(self, size: int) -> float:
        levels = 1 + max(level for level, _, _ in self.nodes(size).values())
        return max(levels * self.step, inches([self.title], FONT_SIZE + 1))

    def _axes(self, figure: Figure, left: float, top: float, size: int, leftward: bool) -> Axes:
        width = self.width(size)
        axes = place(figure, left, top, width, size * ROW)
        axes.set(xlim=(width, 0) if leftward else (0, width), ylim=(size - 0.5, -0.5))
        axes.set_title(self.title, loc="right" if leftward else "left")
        axes.set_axis_off()
        return axes

    def draw(self, figure: Figure, left: float, top: float, size: int, leftward: bool) -> None:
        """Draw the tree with its leaves' rows from `top` on, and its root left or right of them."""
        axes, step, nodes = (
            self._axes(figure, left, top, size, leftward),
            self.step,
            self.nodes(size),
        )
        lines: tuple[list[list[tuple[float, float]]], ...] = [], []
        for span, (level, row, children) in nodes.items():
            if children:
                x, wrong = level * step, span in self.crossing
                rows = [nodes[child][1] for child in children]
                lines[wrong].append([(x, rows[0]), (x, rows[-1])])
                lines[wrong].extend(
                    [(nodes[c][0] * step, nodes[c][1]), (x, nodes[c][1])] for c in children
                )
            if label := self.labels.get(span):
                align = "right" if leftward else "left"
                axes.text(x + 0.06, row, label, color=GREY, ha=align, va="bottom")
        axes.add_collection(LineCollection(lines[0], colors="black", linewidths=0.9), autolim=False)
        dashed = LineCollection(
            lines[1], colors=ORANGE, linewidths=0.9, linestyles=[(0, (2.5, 1.5))]
        )
        axes.add_collection(dashed, autolim=False)
        marks = [(nodes[span][0] * step, nodes[span][1]) for span in self.crossing]
        axes.plot([x for x, _ in marks], [y for _, y in marks], "x", color=ORANGE, markersize=4)


class ArcDrawing(Drawing):
    """A dependency tree. Each of its `spans` is a word and its head, and is drawn as an arrow."""

    def width(self, size: int) -> float:
        longest = max((abs(word - head) for word, head in self.spans), default=1)
        return max(_bulge(longest) + 0.1, inches([self.title], FONT_SIZE + 1))

    def draw(self, figure: Figure, left: float, top: float, size: int, leftward: bool) -> None:
        axes = self._axes(figure, left, top, size, leftward)
        for word, head in self.spans:
            wrong, bulge = (word, head) in self.crossing, _bulge(abs(word - head))
            colour, middle = ORANGE if wrong else "black", (word + head) / 2
            turn = np.linspace(0, np.pi, 30)
            x, y = 0.05 + bulge * np.sin(turn), middle + (head - middle) * np.cos(turn)
            axes.plot(x, y, "--" if wrong else "-", color=colour, lw=0.9)
            axes.plot(0.05, word, ">" if leftward else "<", color=colour, markersize=3.5)
            if wrong:
                axes.plot(0.05 + bulge, middle, "x", color=ORANGE, markersize=4)


def _bulge(length: int) -> float:
    """Return how many inches an arc stands out from its words."""
    return 0.2 * float(np.sqrt(length)) + 0.04 * length


def draw_leaves(figure: Figure, left: float, top: float, tokens: Sequence[str]) -> None:
    axes = place(figure, left, top, leaves_width(tokens), len(tokens) * ROW)
    axes.set(ylim=(len(tokens) - 0.5, -0.5))
    axes.set_axis_off()
    for row, token in enumerate(tokens):
        axes.text(0.5, row, token, ha="center", va="center_baseline")


def leaves_width(tokens: Sequence[str]) -> float:
    return inches(tokens) + 0.1


def crossing(spans: Collection[Span], other: Collection[Span]) -> list[Span]:
    return [span for span in spans if not consistent(span, other)]


def two_trees(tokens: Sequence[str], left: Drawing, right: Drawing) -> Figure:
    size = len(tokens)
    first, middle, last = left.width(size), leaves_width(tokens), right.width(size)
    figure = Figure((first + middle + last + 2 * MARGIN, TITLE + size * ROW + MARGIN))
    left.draw(figure, MARGIN, TITLE, size, leftward=True)
    draw_leaves(figure, MARGIN + first, TITLE, tokens)
    right.draw(figure, MARGIN + first + middle, TITLE, size, leftward=False)
    return figure


GREYS = "White is a head's largest weight, and the greys follow the square root."
OUTLINE = "#ffb000"
AXIS_TITLE, GAP = 0.25, 0.15
IN_A_ROW, THUMBNAIL, THUMBNAILS_IN_A_ROW = 3, 1.1, 16


def _greys(matrix: Attention) -> PowerNorm:
    """Return a scale that brightens small weights, which would otherwise all be black."""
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
    """Draw some heads with their balusters outlined, and a tree, all on the same rows."""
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
