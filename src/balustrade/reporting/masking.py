"""The table and the figure of the masking test."""

import statistics
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from balustrade.interventions.cuts import Cuts
from balustrade.interventions.effects import TITLES, Ablation, Effect
from balustrade.reporting import canvas
from balustrade.reporting.canvas import BLUE, DPI, GREY, ORANGE, PANEL, Captioned, extent, style
from balustrade.reporting.columns import INTERVALS
from balustrade.reporting.cuts import cuts_figure
from balustrade.reporting.names import reader_title, system_title
from balustrade.reporting.tables import Line, Table, cells, frame_of
from balustrade.study.trials import SystemAblation, TrialRow, ablations
from balustrade.support.errors import BalustradeError
from balustrade.support.files import StrPath, atomic_file

KEYS = ["language", "system", "mask", "measure"]
COLUMNS = {
    "language": "{language}",
    "system": "{_system}",
    "mask": "{mask}",
    "measure": "{measure}",
    "intact": "{_intact}",
    "chosen heads": "{_change}",
    "most diagonal": "{_diagonal}",
    "random sets": "{_random}",
    "p": "{p_value:.3f}",
}
NOTE = (
    "Each change is from the intact model. Loss is in nats a subword, and accuracy and BLEU are "
    "out of 100. A random set has as many heads from each layer as the chosen one. p is the share "
    f"of the sets, the chosen one included, that cost at least as much as it does. {INTERVALS}"
)


def masking_table(rows: Sequence[TrialRow]) -> Table:
    tests = ablations(rows)
    lines = [_line(test, effect) for test in tests for effect in test.ablation.effects.values()]
    note = " ".join([NOTE, *dict.fromkeys(map(_conditions, tests))])
    title = "What a model loses when its heads are masked."
    return Table(frame_of(lines, KEYS), title, cells(lines, COLUMNS), len(KEYS), note)


def _line(test: SystemAblation, effect: Effect) -> Line:
    ablation, random = test.ablation, effect.random or [nan]
    low, high = effect.interval or (nan, nan)
    values = {
        "intact": effect.intact,
        "masked": effect.masked,
        "change": effect.masked - effect.intact,
        "change_low": low,
        "change_high": high,
        "diagonal": effect.diagonal,
        "random_mean": statistics.fmean(random),
        "random_min": min(random),
        "random_max": max(random),
    }
    return {
        "language": test.system.language,
        "system": test.system.name,
        "mask": ablation.conditions.mask,
        "measure": effect.measure,
        **{column: effect.scale * value for column, value in values.items()},
        "random_sets": len(effect.random),
        "p_value": effect.p_value or nan,
        "heads": ",".join(ablation.heads),
        "diagonal_heads": ",".join(ablation.diagonal_heads),
        "sentences": ablation.conditions.sentences,
        "skipped": ablation.conditions.skipped,
        "_system": system_title(test.system),
        "_intact": effect.show(effect.intact),
        "_change": effect.show_change(),
        "_diagonal": effect.show(effect.diagonal - effect.intact, "+"),
        "_random": effect.show_random() if effect.random else None,
    }


def _conditions(test: SystemAblation) -> str:
    ablation, conditions = test.ablation, test.ablation.conditions
    return (
        f"{reader_title(test.system)}: {', '.join(ablation.heads)} against "
        f"{len(ablation.random)} random sets, on {conditions.sentences} {conditions.unit} "
        f"({conditions.skipped} skipped)."
    )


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


def picture_format(path: StrPath) -> str:
    """Return the format that the suffix asks for. Without one, as for a pipe, it is PNG."""
    suffix = Path(path).suffix.lower() or ".png"
    if suffix not in (".png", ".pdf", ".svg"):
        raise BalustradeError(f"{path}: is for a picture; name a .png, .pdf or .svg file")
    return suffix.removeprefix(".")


def write_picture(path: StrPath, result: Ablation | Cuts) -> None:
    title = Path(result.conditions.model).name or result.conditions.model
    with style(), atomic_file(path) as temporary:
        if isinstance(result, Cuts):
            figure = cuts_figure(title, result)
        else:
            figure = masking_figure([(title, result)])
        canvas.warn_of_missing(canvas.choose_fonts(figure))
        figure.savefig(temporary, format=picture_format(path), dpi=DPI, bbox_inches=extent(figure))
