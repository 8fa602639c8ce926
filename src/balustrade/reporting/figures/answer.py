"""The first page's figures: the probe beside its rivals, overall, by layer and by construction."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from balustrade.protocols.metric import TITLES
from balustrade.reporting.figures.canvas import (
    BLUE,
    GREY,
    ORANGE,
    PHONE,
    ROW,
    Captioned,
    panels,
    titled,
    wrapped,
)
from balustrade.reporting.figures.trees import ArcDrawing, Drawing, crossing, two_trees
from balustrade.reporting.names import THEIR_METHOD, reader_title, rival_title
from balustrade.reporting.tables.columns import references_note
from balustrade.results.answers import Claim
from balustrade.results.findings import Finding
from balustrade.results.rivals import CONTEXT_FREE, DISTANCE, TWIN
from balustrade.results.rows import BASELINE, Example

OWN = "own"
# Each bar's title and colour, from the top down.
BARS = {
    BASELINE: ("strongest baseline", "#555555"),
    TWIN: ("untrained twin", "#bbbbbb"),
    DISTANCE: ("distance alone", GREY),
    CONTEXT_FREE: ("context-free twin", ORANGE),
    OWN: ("the model", BLUE),
}
# With more models than these, each gets one row of marks and not a panel of bars.
FEW_MODELS = 2
MARKERS = dict(zip(BARS, "sXv^D", strict=True))


def answer_figures(found: Sequence[Finding]) -> Iterator[Captioned]:
    found = [each for each in found if each.answer.is_judged]
    if claims := [each.answer.probe or each.answer.claims[0] for each in found]:
        rows = [claim.row for claim in claims]
        caption = f"Each model beside its rivals. Lines are 95% intervals. {references_note(rows)}"
        yield "answer", _bars(claims) if len(claims) <= FEW_MODELS else _marks(claims), caption
    with_syntax = [each for each in found if each.answer.found_syntax]
    if shown := [each for each in with_syntax if each.layers]:
        caption = (
            "A probe on each layer alone. Bands are 95% intervals. The twin is the same model with "
            "its context removed. Its later layers were never trained on such input."
        )
        yield "probe_layers", _layers(shown), caption
    if shown := [each for each in with_syntax if each.constructions]:
        caption = (
            "The probe's recall of frequent constructions. The further its diamond is to the right "
            "of its strongest rival, the more the attention adds."
        )
        yield "constructions", _constructions(shown), caption
    for number, each in enumerate(found, 1):
        if each.example:
            model, arcs = reader_title(each.answer.system), each.answer.measured.protocol.arcs
            wrong = (
                "arcs that the reference lacks" if arcs else "phrases that cross the other tree's"
            )
            caption = (
                f"A short held-out sentence, as the probe reads it from {model}. × marks {wrong}."
            )
            figure = titled(_example(each.example, arcs), f"{model}: a probe's tree")
            yield f"example-{number}", figure, caption


def _percentages(claim: Claim) -> dict[str, tuple[float, float, float]]:
    """Return the score and the interval's two ends, of the model and of each rival."""
    scores = {name: rival.estimate for name, rival in claim.contest.rivals.items()}
    scores[OWN] = claim.score
    shown = ((name, scores[name]) for name in BARS if name in scores)
    return {name: (100 * each.value, 100 * each.low, 100 * each.high) for name, each in shown}


def _measure(claims: Sequence[Claim]) -> str:
    titles = dict.fromkeys(TITLES[claim.row.protocol.headline] for claim in claims)
    return f"{' or '.join(titles)} of {'a probe' if claims[0].trees else THEIR_METHOD} (%)"


def _bars(claims: Sequence[Claim]) -> Figure:
    titles = [wrapped(reader_title(claim.row.system), 2.8) for claim in claims]
    figure = Figure((PHONE, 0.3 + 1.7 * len(claims)), layout="constrained")
    for place, claim in enumerate(claims):
        axes, shown = figure.add_subplot(len(claims), 1, place + 1), _percentages(claim)
        names, colours = zip(*(BARS[name] for name in shown), strict=True)
        values, low, high = np.transpose([*shown.values()])
        axes.barh(names, values, 0.7, color=colours)
        axes.hlines(names, low, high, color="black", lw=1.2)
        for row, (name, (value, start, end)) in enumerate(shown.items()):
            inside = start > 14
            colour = "white" if inside and name != TWIN else "black"
            axes.text(1.5 if inside else end + 1, row, f"{value:.1f}", va="center", color=colour)
        ceiling = 100 * claim.row.ceiling
        axes.axvline(ceiling, color="black", linestyle=":", lw=1)
        label = f"{_measure([claim])}\ndotted: the best possible, {ceiling:.1f}"
        axes.set(title=titles[place], xlim=(0, 100), xlabel=label)
        axes.invert_yaxis()
    return figure


def _marks(claims: Sequence[Claim]) -> Figure:
    titles = [wrapped(reader_title(claim.row.system), 1.7) for claim in claims]
    lines = max(2, *(len(title.splitlines()) for title in titles))
    figure = Figure((PHONE, 1.1 + ROW * lines * len(claims)), layout="constrained")
    axes, legend = figure.subplots(), {}
    for row, claim in enumerate(claims):
        ceiling = axes.barh(row, 100 * claim.row.ceiling, 0.84, color="#f0f0f0")
        for name, (value, low, high) in _percentages(claim).items():
            title, colour = BARS[name]
            lift = 0.13 * ([*BARS].index(name) - 2)  # so that no mark hides another
            axes.hlines(row + lift, low, high, color=colour, lw=1)
            (legend[title],) = axes.plot(value, row + lift, MARKERS[name], color=colour, ms=4.5)
    axes.set_yticks(range(len(claims)), titles)
    axes.set(xlim=(0, 100), ylim=(len(claims) - 0.5, -0.5), xlabel=_measure(claims))
    handles, labels = [*legend.values(), ceiling[0]], [*legend, "up to the best possible"]
    figure.legend(handles, labels, loc="outside upper center", ncols=2)
    return figure


def _panels(found: Sequence[Finding], height: float) -> tuple[Figure, list[Axes]]:
    """Return a panel for each model, two in a row."""
    figure, all_axes = panels(len(found), height, PHONE / 2, across=2)
    for axes, each in zip(all_axes, found, strict=True):
        room = PHONE / min(len(found), 2) - 0.7
        axes.set_title(wrapped(reader_title(each.answer.system), room))
    return figure, all_axes


def _layers(found: Sequence[Finding]) -> Figure:
    (figure, all_axes), legend = _panels(found, 2 if len(found) == 1 else 1.4), {}
    for axes, each in zip(all_axes, found, strict=True):
        gaps, row = each.layers, each.answer.measured
        lines = {OWN: [g.own for g in gaps], CONTEXT_FREE: [g.rival for g in gaps if g.rival]}
        for name, points in lines.items():
            if points:
                (title, colour), x = BARS[name], range(len(points))
                y, low, high = 100 * np.transpose([(p.value, *p.interval) for p in points])
                (legend[title],) = axes.plot(x, y, marker=MARKERS[name], ms=3, color=colour)
                axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
        ticks = range(0, len(gaps), -(-len(gaps) // (12 if len(found) == 1 else 6)))
        axes.sharey(all_axes[0])
        axes.set_xticks(ticks, [gaps[tick].name.rpartition("L")[2] for tick in ticks])
        axes.set_xlabel("layer, model after model" if row.system.pooled else "layer")
        axes.set_ylabel(f"probe's {TITLES[row.protocol.headline]} (%)")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=2)
    return figure


def _constructions(found: Sequence[Finding]) -> Figure:
    rows = max(len(each.constructions) for each in found)
    (figure, all_axes), legend = _panels(found, 0.7 + ROW * rows), {}
    for axes, each in zip(all_axes, found, strict=True):
        gaps, y = each.constructions, range(len(each.constructions))
        own = [100 * gap.own.value for gap in gaps]
        theirs = [100 * gap.rival.value if gap.rival else np.nan for gap in gaps]
        assert each.answer.probe
        rival = each.answer.probe.contest.strongest().name
        name = rival if rival in BARS else BASELINE
        title, colour = BARS[name] if rival != "random" else (rival_title(rival), GREY)
        axes.hlines(y, theirs, own, color="#cccccc", lw=1)
        (legend["the model"],) = axes.plot(own, y, "D", color=BLUE, ms=4, clip_on=False)
        (legend[title],) = axes.plot(theirs, y, MARKERS[name], color=colour, ms=4, clip_on=False)
        axes.set_yticks(y, [gap.name for gap in gaps])
        axes.set(xlim=(0, 100), ylim=(len(gaps) - 0.5, -0.5), xlabel="probe's recall (%)")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=2)
    return figure


def _example(example: Example, arcs: bool) -> Figure:
    ours, theirs = example.probe, example.reference
    if arcs:
        wrong = [arc for arc in ours if arc not in theirs]
        return two_trees(
            example.words, ArcDrawing("probe", ours, wrong), ArcDrawing("reference", theirs)
        )
    labels = {span: label for span, label in zip(theirs, example.labels, strict=True) if label}
    reference = Drawing("reference", theirs, crossing(theirs, ours), labels)
    return two_trees(example.words, Drawing("probe", ours, crossing(ours, theirs)), reference)
