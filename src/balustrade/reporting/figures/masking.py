"""The figure of the masking test."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from balustrade.masking.effects import TITLES, Ablation, Effect
from balustrade.reporting.figures.canvas import BLUE, GREY, ORANGE, PANEL, Captioned
from balustrade.reporting.names import reader_title
from balustrade.results.trials import TrialRow, ablations

CAPTION = (
    "What each model loses with its chosen heads masked, with a 95% interval. Beside "
    "it are random sets with as many heads from each layer, and as many of the most diagonal heads."
)
ROW_INCHES = 1.15


def masking_figures(rows: Sequence[TrialRow]) -> Iterator[Captioned]:
    """Yield the figure, if any heads were masked."""
    if rows:
        yield (
            "masking",
            masking_figure(
                [(reader_title(test.system), test.ablation) for test in ablations(rows)]
            ),
            CAPTION,
        )


def masking_figure(tests: Sequence[tuple[str, Ablation]]) -> Figure:
    """Draw a row for each test with its title, and in it a panel for each measure."""
    figure = Figure((2.6 * PANEL, 0.4 + ROW_INCHES * len(tests)), layout="constrained")
    for (title, test), panels in zip(
        tests, figure.subplots(len(tests), 2, squeeze=False), strict=True
    ):
        effects, mask = test.effects.values(), test.conditions.mask
        for axes, effect in zip(panels, effects, strict=False):
            _draw(axes, effect)
        for unused in panels[len(effects) :]:
            unused.remove()
        panels[0].set_title(f"{title}; mask: {mask}", loc="left")
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=4)
    return figure


def _draw(axes: Axes, effect: Effect) -> None:
    scale, random = effect.scale, np.array(effect.random)
    axes.axvline(scale * effect.intact, color="black", linewidth=0.8, label="intact")
    axes.plot(scale * effect.masked, 1, "D", color=ORANGE, markersize=5, label="chosen heads")
    if effect.interval:
        ends = [scale * (effect.intact + change) for change in effect.interval]
        axes.plot(ends, [1, 1], color=ORANGE, linewidth=1)
    heights = np.linspace(-0.3, 0.3, len(random))  # so that equal values stay apart
    axes.plot(scale * random, heights, "o", color=GREY, markersize=3, label="random sets")
    axes.plot(scale * effect.diagonal, -1, "s", color=BLUE, markersize=4, label="most diagonal")
    axes.set(xlabel=TITLES[effect.measure], ylim=(-1.6, 1.6), yticks=[])
    axes.locator_params("x", nbins=5)
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.spines["left"].set_visible(False)
