"""Trees, drawn beside a column of their leaves (the paper's Figures 2 and 3)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from balustrade.induction.equations import consistent
from balustrade.reporting.figures.canvas import FONT_SIZE, GREY, MARGIN, ORANGE, ROW, inches, place
from balustrade.spans import Span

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
