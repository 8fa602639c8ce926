"""Where in a model the scores come from: a map of its heads, and F1 by layer."""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from balustrade.attention.heads import Head
from balustrade.reporting.figures.canvas import BLUE, FONT_SIZE, GREY, ORANGE, PANEL, inches
from balustrade.results.rows import Profile

# With more layers, only some get a label.
LABELLED_LAYERS = 12


def head_map(profile: Profile, chosen: Collection[Head]) -> Figure:
    """Draw each head's own F1, a layer to a row, with the `chosen` ones in frames."""
    layers = [layer for layer, _ in profile.layers]
    grid = np.reshape([100 * f1.value for _, f1 in profile.heads], (len(layers), -1))
    width = grid.shape[1]
    wide = max(0.45 * width, inches([_title(profile)], FONT_SIZE + 1))
    figure = Figure((0.7 + wide, 0.8 + 0.35 * max(len(layers), 2)), layout="constrained")
    axes = figure.subplots()
    darkest = grid.max() + 0.6 * np.ptp(grid)  # so that black text stays legible
    axes.imshow(grid, cmap="Blues", aspect="auto", vmax=darkest, interpolation="none")
    for ((row, column), value), (head, _) in zip(np.ndenumerate(grid), profile.heads, strict=True):
        text = axes.text(column, row, f"{value:.1f}", ha="center", va="center")
        text.set_in_layout(False)
        if head in chosen:
            text.set_fontweight("bold")
            axes.add_patch(Rectangle((column - 0.45, row - 0.45), 0.9, 0.9, fill=False, lw=1.2))
    axes.set_xticks(range(width), [str(head + 1) for head in range(width)])
    axes.set_yticks(range(len(layers)), map(str, layers))
    axes.set(title=_title(profile), xlabel="head", ylabel="layer")
    return figure


def _title(profile: Profile) -> str:
    return f"{profile.method}, {profile.protocol.name}"


def by_layer(profiles: Sequence[Profile], untrained: Sequence[Profile]) -> Figure:
    """Draw a panel for each profile, with that of the untrained twin."""
    figure = Figure((max(1.25 * PANEL * len(profiles), 4.5), 3), layout="constrained")
    panels = figure.subplots(1, len(profiles), squeeze=False)[0]
    for axes, profile, twin in zip(panels, profiles, untrained, strict=True):
        layers = [layer for layer, _ in profile.layers]
        value, low, high = 100 * np.array([(f1.value, *f1.interval) for _, f1 in profile.layers]).T
        best = [100 * profile.best_head(layer)[1].value for layer in layers]
        twins = [100 * f1.value for _, f1 in twin.layers]
        axes.fill_between(layers, low, high, color=BLUE, alpha=0.2, lw=0)
        axes.plot(layers, value, "o-", color=BLUE, ms=3, lw=1.2, label="all of the layer's heads")
        axes.plot(layers, best, "^-", color=ORANGE, ms=3, lw=1, label="its best head")
        axes.plot(layers, twins, "x:", color=GREY, ms=3, lw=1, label="all heads, untrained")
        axes.axhline(100 * profile.baseline_f1, ls="--", c="k", lw=1, label="strongest baseline")
        if len(layers) <= LABELLED_LAYERS:
            axes.set_xticks(layers)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(title=_title(profile), xlabel="layer", ylabel="F1 (%)")
        axes.set_xlim(0.5, layers[-1] + 0.5)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
