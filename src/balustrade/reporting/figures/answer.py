"""The verdict's figures: the probe beside its rivals, overall and by layer."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from balustrade.protocols.metric import TITLES
from balustrade.reporting.figures.canvas import BLUE, GREY, ORANGE, Captioned, inches, panels
from balustrade.reporting.names import protocol_title, reader_title
from balustrade.results.answers import PAPERS_METHOD, Claim, answers, with_seeds
from balustrade.results.findings import layer_gaps
from balustrade.results.rivals import CONTEXT_FREE, DISTANCE, TWIN
from balustrade.results.rows import BASELINE, ParserRow, ProbeRow, ScoreRow

OWN = "own"
# Each bar's title and colour, from the top down.
BARS = {
    BASELINE: ("strongest baseline", "#444444"),
    TWIN: ("untrained twin", "#bbbbbb"),
    DISTANCE: ("distance alone", GREY),
    CONTEXT_FREE: ("context-free twin", ORANGE),
    OWN: ("the model", BLUE),
}
# With more models than these, each gets one row of marks and not a panel of bars.
FEW_MODELS = 2
MARKERS = dict(zip(BARS, "sXv^D", strict=True))


def answer_figures(
    scores: Sequence[ScoreRow], fitted: Sequence[ParserRow], probes: Sequence[ProbeRow]
) -> Iterator[Captioned]:
    weakest = (seeds[0] for seeds in with_seeds(answers(scores, fitted)))
    claims = [answer.probe or answer.claims[0] for answer in weakest]
    if claims[0].reading == PAPERS_METHOD:
        reading = f"The paper's method under {protocol_title(claims[0].row.protocol)}"
    else:
        reading = "A probe, on held-out sentences"
    caption = f"{reading}. What counts is the model's lead over the highest of its rivals."
    yield "answer", _bars(claims) if len(claims) <= FEW_MODELS else _marks(claims), caption
    for protocol in dict.fromkeys(row.protocol for row in probes):
        caption = (
            f"A probe on each layer alone, under {protocol_title(protocol)}, with 95% intervals. "
            "Look for where the model's line peaks. The twin's falls in later layers, partly "
            "because they were never trained on its input."
        )
        rows = [row for row in probes if row.protocol == protocol]
        yield f"probe_layers.{protocol.name}", _layers(rows), caption


def _percentages(claim: Claim) -> dict[str, float]:
    scores = {name: rival.score for name, rival in claim.contest.rivals.items()}
    scores[OWN] = claim.score.value
    return {name: 100 * scores[name] for name in BARS if name in scores}


def _measure(claims: Sequence[Claim]) -> str:
    titles = dict.fromkeys(TITLES[claim.row.protocol.headline] for claim in claims)
    return f"{' or '.join(titles)} of {'a probe' if claims[0].trees else PAPERS_METHOD} (%)"


def _bars(claims: Sequence[Claim]) -> Figure:
    titles = [reader_title(claim.row.system) for claim in claims]
    size = max(4.2, 1.4 + inches(titles)), 0.3 + 1.6 * len(claims)
    figure = Figure(size, layout="constrained")
    for place, claim in enumerate(claims):
        axes, shown = figure.add_subplot(len(claims), 1, place + 1), _percentages(claim)
        names, colours = zip(*(BARS[name] for name in shown), strict=True)
        bars = axes.barh(names, [*shown.values()], 0.7, color=colours)
        for bar, name in zip(bars, shown, strict=True):
            inside = bar.get_width() > 12
            colour = "white" if inside and name != TWIN else "black"
            x, y = bar.get_width() + (-1 if inside else 1), bar.get_center()[1]
            side = "right" if inside else "left"
            axes.text(x, y, f"{shown[name]:.1f}", ha=side, va="center", color=colour)
        ceiling = 100 * claim.row.ceiling
        axes.axvline(ceiling, color="black", linestyle=":", lw=1)
        axes.text(ceiling - 1, 0, f"best possible {ceiling:.1f}", ha="right", va="center")
        axes.set(title=titles[place], xlim=(0, 100), xlabel=_measure([claim]))
        axes.invert_yaxis()
    return figure


def _marks(claims: Sequence[Claim]) -> Figure:
    titles = [reader_title(claim.row.system) for claim in claims]
    figure = Figure((3.6 + inches(titles), 1 + 0.3 * len(claims)), layout="constrained")
    axes, legend = figure.subplots(), {}
    for row, claim in enumerate(claims):
        ceiling = axes.barh(row, 100 * claim.row.ceiling, 0.84, color="#f0f0f0")
        for name, value in _percentages(claim).items():
            title, colour = BARS[name]
            lift = 0.13 * ([*BARS].index(name) - 2)  # so that no mark hides another
            (legend[title],) = axes.plot(value, row + lift, MARKERS[name], color=colour, ms=4.5)
    axes.set_yticks(range(len(claims)), titles)
    axes.set(xlim=(0, 100), ylim=(len(claims) - 0.5, -0.5), xlabel=_measure(claims))
    handles, labels = [*legend.values(), ceiling[0]], [*legend, "up to the best possible"]
    figure.legend(handles, labels, loc="outside upper center", ncols=3)
    return figure


def _layers(rows: Sequence[ProbeRow]) -> Figure:
    shown = [row for row in rows if row.system.role == "main"]
    figure, all_axes = panels(len(shown), 2.2)
    legend = {}
    for axes, row in zip(all_axes, shown, strict=True):
        gaps = layer_gaps(row, rows)
        lines = {OWN: [g.own for g in gaps], CONTEXT_FREE: [g.rival for g in gaps if g.rival]}
        for name, points in lines.items():
            if points:
                (title, colour), x = BARS[name], range(len(points))
                y, low, high = 100 * np.transpose([(p.value, *p.interval) for p in points])
                (legend[title],) = axes.plot(x, y, marker=MARKERS[name], ms=3, color=colour)
                axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
        ticks = range(0, len(gaps), -(-len(gaps) // 8))
        axes.sharey(all_axes[0])
        axes.set_xticks(ticks, [gaps[tick].name.rpartition("L")[2] for tick in ticks])
        axes.set_xlabel("layer, model after model" if row.system.pooled else "layer")
        axes.set(title=reader_title(row.system), ylabel=f"{TITLES[row.protocol.headline]} (%)")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=2)
    return figure
