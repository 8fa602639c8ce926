"""The table, the figures and the sentence that say when in a training syntax appears."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from balustrade.induction.protocols import TITLES
from balustrade.reporting.canvas import (
    BLUE,
    GREEN,
    GREY,
    PHONE,
    Captioned,
    rival_styles,
    titled,
)
from balustrade.reporting.columns import (
    INTERVALS,
    KEYS,
    MISSING,
    conditions,
    interval_format,
    references_note,
    rival_column,
    with_intervals,
)
from balustrade.reporting.names import reader_title
from balustrade.reporting.tables import Line, Table, cells, frame_of
from balustrade.study.rivals import RIVALS, WORDS_ALONE
from balustrade.study.rows import ParserRow, ProbeRow
from balustrade.study.series import Series, Step, StepRow, all_series


def series_sentence(series: Series) -> str:
    """Say from which step on the probe's lead is clear."""
    lead, first = f"The lead of {reader_title(series.system)}", series.steps[0]
    if first.answer.verdict == "unknown":
        return f"{lead} cannot be judged at any step, since there are too few sentences."
    if not (clear := series.since("present")):
        earlier = [s.name for s in series.steps if s.answer.verdict not in ("none", "trace")]
        if not earlier:
            return f"{lead} is clear at no step."
        return f"{lead} is clear at {', '.join(earlier)}{_aside(first)}, but not at the last step."

    def when(step: Step) -> str:
        return f"already at its first step, {step.name}" if step is first else f"from {step.name}"

    if (beyond := series.since("beyond-words")) is clear:
        return f"{lead} is clear over every rival {when(clear)}."
    said = f"{lead} is clear {when(clear)}{_aside(clear)}."
    if beyond:
        return f"{said} That one is clear {when(beyond)}."
    return f"{said} That one is not clear at the end." if clear.words_alone else said


def _aside(step: Step) -> str:
    return ", apart from its lead over the words alone" if step.words_alone else ""


def _line(series: Series, step: Step) -> Line:
    row, rival = step.probe.row, step.probe.leads.strongest()
    return {
        "language": row.system.language,
        "system": series.system.name,
        "protocol": row.protocol.name,
        "name": step.name,
        "step": None if step.number is None else f"{step.number:.15g}",
        **with_intervals(
            score=step.probe.score,
            context_free=MISSING,  # it keeps its place, and the other rivals come at the end
            no_trees=step.no_trees or MISSING,
            lead=rival.margin,
        ),
        "rival": rival.name,
        "rival_score": 100 * rival.score,
        "verdict": step.answer.verdict,
        **with_intervals(**step.layers),
        **conditions(row),
        "sentences": row.sentences,
        "fitted_on": step.probe.trees,
        **with_intervals(
            **{rival_column(n): step.words_alone.get(n, MISSING) for n in WORDS_ALONE}
        ),
        "_system": reader_title(series.system),
    }


def series_table(
    fitted: Sequence[ParserRow], probes: Sequence[ProbeRow], steps: Sequence[StepRow]
) -> Table:
    found = [(each, step) for each in all_series(fitted, probes, steps) for step in each.steps]
    lines = [_line(*each) for each in found]
    scores = {
        "probe": "score",
        **{RIVALS[name].label: rival_column(name) for name in WORDS_ALONE},
        "no trees": "no_trees",
        "lead": "lead",
    }
    frame = frame_of(lines, [*KEYS, "name", "step", *scores.values()])
    columns = {"system": "{_system}", "step": "{name}", "verdict": "{verdict}"} | {
        heading: interval_format(name) for heading, name in scores.items() if frame[name].count()
    }
    rows = [step.probe.row for _, step in found]
    measure = " or ".join(dict.fromkeys(TITLES[row.protocol.headline] for row in rows))
    note = (
        "The lead is the probe's, over its strongest rival at that step. "
        f"{INTERVALS} {references_note(rows)}"
    )
    if "no trees" in columns:
        note = f"“No trees” is the unsupervised parser. {note}"
    title = f"The probe's {measure} at each step of training."
    more = "The TSV file has each layer's probe."
    return Table(frame, title, cells(lines, columns), 3, note, more)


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
    choices = [(each - each[0]) / np.ptp(each) for each in scales]
    return list(min(choices, key=lambda places: np.diff(places).std()))


def _label_steps(axes: Axes, series: Series, places: Sequence[float], width: float) -> None:
    """Label as many steps as fit, from the last one back. The axis is `width` long."""
    by_name = series.unit == "checkpoint"
    labels = [step.name[-12:] if by_name else f"{step.number:.15g}" for step in series.steps]
    needed, kept = width * (max(map(len, labels)) + 1) / LINE, [len(places) - 1]
    for index in reversed(range(len(places))):
        if places[kept[-1]] - places[index] >= needed:
            kept.append(index)
    axes.set_xticks([places[index] for index in kept], [labels[index] for index in kept])


def _curve(series: Series) -> Figure:
    (figure, axes, measure), steps, x = _axes(series), series.steps, _places(series)
    lines = [
        ("probe", BLUE, "D", [step.probe.score for step in steps]),
        *(
            (*rival_styles()[name], [s.words_alone[name] for s in steps if name in s.words_alone])
            for name in WORDS_ALONE
        ),
        ("unsupervised parser", GREEN, "o", [s.no_trees for s in steps if s.no_trees]),
    ]
    for title, colour, marker, points in lines:
        if len(points) == len(steps):
            y, low, high = 100 * np.transpose([(each.value, *each.interval) for each in points])
            axes.plot(x, y, marker=marker, ms=4, color=colour, label=title)
            axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
    others = [100 * step.probe.leads.strongest(without=WORDS_ALONE).score for step in steps]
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
