"""The figure of the differences between two systems: overall, by layer and by head."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balustrade.protocols.metric import TITLES
from balustrade.reporting.figures.canvas import BLUE, GREY, PANEL, ROW, Captioned, inches
from balustrade.results.differences import ComparisonRow

CAPTION = (
    "Left: the difference overall and for each layer's own trees, with 95% intervals. Right: the "
    "difference for each head's own trees. Blue intervals and dotted heads have p < 0.05, once the "
    "number of layers or of heads is allowed for."
)


def changes_figures(rows: Sequence[ComparisonRow]) -> Iterator[Captioned]:
    """Yield a figure for each comparison."""
    for number, row in enumerate(rows, 1):
        yield f"changes-{number}", changes_figure(row), f"{row.title}. {CAPTION}"


def changes_figure(row: ComparisonRow) -> Figure:
    width = max(2.6 * PANEL, inches([row.title]) + 0.3)
    figure = Figure((width, 1.1 + 1.5 * ROW * (len(row.by_layer) + 1)), layout="constrained")
    figure.suptitle(row.title, fontsize="medium")
    panels = figure.subplots(1, 2 if row.by_head else 1, sharey=True, squeeze=False)[0]
    if row.by_head:
        _draw_heads(figure, panels[1], row)
    _draw_layers(panels[0], row)
    return figure


def _draw_layers(axes: Axes, row: ComparisonRow) -> None:
    changes = [row.overall, *row.by_layer]
    axes.axvline(0, color="black", linewidth=0.8)
    for place, change in enumerate(changes):
        tested, colour = change.difference, BLUE if change.significant else GREY
        axes.plot([100 * tested.low, 100 * tested.high], [place, place], color=colour)
        axes.plot(100 * tested.value, place, "o", color=colour, markersize=4, label=change.name)
    axes.set_yticks(range(len(changes)), [change.name for change in changes])
    axes.set_xlabel(f"difference in {TITLES[row.measure]} (points)")
    axes.set_ylim(len(changes) - 0.5, -0.5)


def _draw_heads(figure: Figure, axes: Axes, row: ComparisonRow) -> None:
    layers = [row.heads_of(layer) for layer in row.by_layer]
    points = np.array([[100 * head.difference.value for head in heads] for heads in layers])
    reach = max(float(np.abs(points).max()), 0.1)
    extent = 0.5, points.shape[1] + 0.5, len(points) + 0.5, 0.5
    image = axes.imshow(points, "RdBu", vmin=-reach, vmax=reach, extent=extent, aspect="auto")
    rows, columns = np.nonzero([[head.significant for head in heads] for heads in layers])
    axes.plot(columns + 1, rows + 1, "o", color="black", markersize=3.5, markeredgecolor="white")
    axes.set_xlabel("head")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    figure.colorbar(image, ax=axes, label="points")
