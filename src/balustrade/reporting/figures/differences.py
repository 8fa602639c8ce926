"""The figure of the differences between two systems: overall, by layer and by head."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balustrade.protocols.metric import TITLES
from balustrade.reporting.figures.canvas import BLUE, GREY, PANEL, ROW, Captioned, inches
from balustrade.results.differences import ComparisonRow


def changes_figures(rows: Sequence[ComparisonRow]) -> Iterator[Captioned]:
    """Yield a figure for each comparison."""
    for number, row in enumerate(rows, 1):
        yield f"changes-{number}", changes_figure(row), changes_caption(row)


def changes_caption(row: ComparisonRow) -> str:
    parts = [f"{row.title}.", row.conditions, f"Bars are {row.intervals}."]
    corrected = "layers or heads" if row.by_head else "layers"
    marks = "Blue bars and dotted heads" if row.by_head else "Blue bars"
    correction = f", corrected for the number of {corrected}" if row.by_layer else ""
    return " ".join([*parts, f"{marks} have p < 0.05{correction}."])


def changes_figure(row: ComparisonRow) -> Figure:
    """The scores are on the left, their difference is beside them, and any heads' on the right."""
    count = 3 if row.by_head else 2
    width = max(1.3 * count * PANEL, inches([row.a, row.b]) + 1)
    title = row.title if inches([row.title]) < width - 0.5 else f"{row.a}\nminus {row.b}"
    height = 1.8 + 1.5 * ROW * (len(row.by_layer) + 1)
    caution = wrap(row.caution, int(12 * width))
    height += ROW * len(caution)
    figure = Figure((width, height), layout="constrained")
    figure.suptitle("\n".join([title, *caution]), fontsize="medium")
    panels = figure.subplots(1, count, sharey=True)
    if row.by_head:
        _draw_heads(figure, panels[2], row)
    _draw_scores(figure, panels[0], row)
    _draw_differences(panels[1], row)
    return figure


def _draw_scores(figure: Figure, axes: Axes, row: ComparisonRow) -> None:
    changes = [row.overall, *row.by_layer]
    places, scores = range(len(changes)), 100 * np.array([(each.a, each.b) for each in changes]).T
    axes.hlines(places, *scores, color=GREY, linewidth=0.8)
    (b,) = axes.plot(scores[1], places, "o", color="black", markerfacecolor="white", markersize=5)
    (a,) = axes.plot(scores[0], places, "D", color="black", markersize=3.5)
    figure.legend([a, b], [f"A: {row.a}", f"B: {row.b}"], loc="outside lower left", frameon=False)
    axes.set_yticks(places, [each.name for each in changes])
    axes.set_xlabel(f"{TITLES[row.measure]} (%)")
    axes.set_ylim(len(changes) - 0.5, -0.5)


def _draw_differences(axes: Axes, row: ComparisonRow) -> None:
    axes.axvline(0, color="black", linewidth=0.8)
    for place, change in enumerate([row.overall, *row.by_layer]):
        tested, colour = change.difference, BLUE if change.significant else GREY
        axes.plot([100 * tested.low, 100 * tested.high], [place, place], color=colour)
        axes.plot(100 * tested.value, place, "o", color=colour, markersize=4, label=change.name)
    axes.set_xlabel(f"difference in {TITLES[row.measure]} (points)")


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
