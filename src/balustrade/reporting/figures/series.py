"""The figures of a training's steps: its curve, and the probe by layer and step."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from balustrade.protocols.metric import TITLES
from balustrade.reporting.figures.canvas import BLUE, GREY, ORANGE, PHONE, Captioned, titled
from balustrade.reporting.names import reader_title
from balustrade.reporting.tables.columns import references_note
from balustrade.results.rivals import CONTEXT_FREE
from balustrade.results.rows import ParserRow, ProbeRow
from balustrade.results.series import Series, StepRow, all_series

GREEN = "#009e73"
# So many characters fit along an axis.
LINE = 40


def series_figures(
    fitted: Sequence[ParserRow], probes: Sequence[ProbeRow], steps: Sequence[StepRow]
) -> Iterator[Captioned]:
    for series in all_series(fitted, probes, steps):
        name = f"{series.system.language}.{series.system.name}"
        counts = references_note([step.probe.row for step in series.steps])
        caption = (
            "The probe and its rivals at each step of training. Look for where the probe leaves "
            f"the rivals behind. Bands are 95% intervals. {counts}"
        )
        yield f"series.{name}", _curve(series), caption
        caption = (
            "A probe on each layer alone, at each step of training. Look for the layer that turns "
            f"dark first. {counts}"
        )
        yield f"series_layers.{name}", _layers(series), caption


def _axes(series: Series) -> tuple[Figure, Axes, str]:
    """Return a figure with its title, and the name of its measure."""
    figure = Figure((PHONE, 3), layout="constrained")
    titled(figure, f"{reader_title(series.system)}, as it trains")
    axes = figure.add_subplot(xlabel=series.unit)
    return figure, axes, TITLES[series.steps[0].probe.row.protocol.headline]


def _places(series: Series) -> list[float]:
    """Return each step's place from 0 to 1: on a logarithmic axis, if that spreads them better."""
    numbers = np.array([step.number for step in series.steps])
    if len(numbers) == 1:
        return [0.5]
    if series.unit == "checkpoint":
        return list(np.linspace(0, 1, len(numbers)))
    smallest = numbers[numbers > 0].min()
    scales = numbers, np.log(np.maximum(numbers, smallest / 2))
    spread = [(each - each[0]) / np.ptp(each) for each in scales]
    return list(min(spread, key=lambda places: np.diff(places).std()))


def _label_steps(axes: Axes, series: Series, places: Sequence[float], width: float) -> None:
    """Label as many steps as have room, from the last one back. The axis is `width` long."""
    by_name = series.unit == "checkpoint"
    labels = [step.name[-12:] if by_name else f"{step.number:.15g}" for step in series.steps]
    room, kept = width * (max(map(len, labels)) + 1) / LINE, [len(places) - 1]
    for index in reversed(range(len(places))):
        if places[kept[-1]] - places[index] >= room:
            kept.append(index)
    axes.set_xticks([places[index] for index in kept], [labels[index] for index in kept])


def _curve(series: Series) -> Figure:
    (figure, axes, measure), steps, x = _axes(series), series.steps, _places(series)
    lines = [
        ("probe", BLUE, "D", [step.probe.score for step in steps]),
        ("context-free twin", ORANGE, "^", [s.context_free for s in steps if s.context_free]),
        ("parser that sees no trees", GREEN, "o", [s.no_trees for s in steps if s.no_trees]),
    ]
    for title, colour, marker, points in lines:
        if len(points) == len(steps):
            y, low, high = 100 * np.transpose([(each.value, *each.interval) for each in points])
            axes.plot(x, y, marker=marker, ms=4, color=colour, label=title)
            axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
    others = [100 * step.probe.contest.strongest(without=CONTEXT_FREE).score for step in steps]
    axes.plot(x, others, "--", color=GREY, label="strongest other rival")
    axes.set_ylabel(f"{measure} (%)")
    _label_steps(axes, series, x, 1)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _layers(series: Series) -> Figure:
    (figure, axes, measure), steps = _axes(series), series.steps
    layers = list(steps[0].layers)
    scores = [[100 * step.layers[layer].value for step in steps] for layer in layers]
    image = axes.imshow(scores, cmap="Blues", origin="lower", aspect="auto")
    figure.colorbar(image, label=f"{measure} of a probe on one layer (%)")
    ticks = range(0, len(layers), -(-len(layers) // 12))
    axes.set_yticks(ticks, [layers[tick].removeprefix("L") for tick in ticks])
    axes.set_ylabel("layer")
    _label_steps(axes, series, range(len(steps)), 1.15 * len(steps))
    return figure
