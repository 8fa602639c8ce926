"""The figures of a whole run: scores beside their baselines, and training."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from balustrade.files import StrPath
from balustrade.report import published
from balustrade.report.figures.canvas import BLUE, GREY, ORANGE, Captioned, inches
from balustrade.report.tables.fair import scores_frame
from balustrade.report.tables.formats import Record
from balustrade.report.tables.variants import learning_frame

COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "osD^vP"
PANEL = 2.6


def overview_figures(
    scores: Sequence[Record], heads: Sequence[Record], curves: Sequence[StrPath]
) -> Iterator[Captioned]:
    frame = scores_frame(scores)
    frame = frame[frame["role"].isin(["main", "untrained"]) & (frame["control"] == "none")]
    for protocol, part in frame.groupby("protocol", sort=False):
        caption = f"F1 from all heads under the protocol {protocol}, with 95% intervals."
        if protocol == "paper":
            caption += " The paper's own figures are for larger translators and other sentences."
        yield f"scores.{protocol}", _scores(part, protocol == "paper"), caption
    if curves:
        caption = (
            "Training loss (with label smoothing) and development loss, in nats for each subword."
        )
        yield "training", _training(curves), caption
    if not (learning := learning_frame(scores, heads, [])).empty:
        caption = "The paper's method as training goes on. Grey lines are the strongest baseline."
        yield "learning", _learning(learning[learning["method"] == "balusters"]), caption


def _scores(frame: pd.DataFrame, with_published: bool) -> Figure:
    """A panel for each language, and in it a band for each system."""
    languages = frame.groupby("language", sort=False)
    systems = max(part["system"].nunique() for _, part in languages)
    methods = list(frame.dropna(subset="baseline")["method"].unique())
    size = (
        max(6.5, (PANEL + inches(frame["system"])) * len(languages)),
        1.3 + systems * (0.2 + 0.09 * len(methods)),
    )
    figure = Figure(size, layout="constrained")
    legend = {}
    for axes, (language, part) in zip(
        figure.subplots(1, len(languages), squeeze=False)[0], languages, strict=True
    ):
        by_system = part.groupby("system", sort=False)
        for row, (system, own) in enumerate(by_system):
            own, band = own.set_index("method"), (row - 0.45, row + 0.45)
            for name, value, dashes in (
                ("strongest baseline", own["baseline_f1"].max(), "-"),
                ("rbal", own["f1"]["rbal"], "--"),
                ("lbal", own["f1"]["lbal"], ":"),
            ):
                legend[name] = axes.plot([value] * 2, band, dashes, color=GREY, linewidth=1.2)[0]
            for index, (method, colour, marker) in enumerate(
                zip(methods, COLOURS, MARKERS, strict=False)
            ):
                y, score = row + 0.8 * ((index + 0.5) / len(methods) - 0.5), own.loc[method]
                axes.plot([score["f1_low"], score["f1_high"]], [y, y], color=colour, linewidth=1)
                legend[method] = axes.plot(score["f1"], y, marker, color=colour, markersize=3.5)[0]
            if with_published and (value := published.F1.get(str(language), {}).get(str(system))):
                y = row + 0.8 * (0.5 / len(methods) - 0.5)
                legend["the paper's figure"] = axes.plot(value, y, "k*", markersize=7)[0]
        axes.set_yticks(range(len(by_system)), [str(name) for name, _ in by_system])
        axes.set(title=language, xlabel="F1 (%)", ylim=(len(by_system) - 0.5, -0.5))
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=5)
    return figure


def _training(curves: Sequence[StrPath]) -> Figure:
    figure = Figure((7, 3 + 0.15 * (len(curves) // 4)), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for path, colour, marker in zip(curves, cycle(COLOURS), cycle(MARKERS[:-1] + "Xh")):
        curve = pd.read_csv(path, sep="\t")
        for axes, column in zip(panels, ("loss", "development_loss"), strict=True):
            label = Path(path).stem if column == "loss" else None
            axes.plot(
                curve["epoch"], curve[column], color=colour, marker=marker, ms=3, lw=1, label=label
            )
            axes.set(xlabel="epoch", title="training" if column == "loss" else "development")
    panels[0].set(ylabel="loss")
    figure.legend(loc="outside upper center", ncols=min(len(curves), 6 if len(curves) <= 6 else 4))
    return figure


def _learning(frame: pd.DataFrame) -> Figure:
    protocols = list(frame["protocol"].unique())
    count = len(protocols) + ("balustrade" in frame)
    figure = Figure((max(PANEL * count, 5), 2.9), layout="constrained")
    panels = figure.subplots(1, count, squeeze=False)[0]
    by_system = frame.groupby("system", sort=False)
    for (system, own), colour, marker in zip(by_system, cycle(COLOURS), cycle(MARKERS)):
        for axes, protocol in zip(panels, protocols, strict=False):
            part = own[own["protocol"] == protocol]
            x, label = part["percent"], system if protocol == protocols[0] else None
            axes.plot(x, part["f1"], color=colour, marker=marker, ms=3, label=label)
            axes.fill_between(x, part["f1_low"], part["f1_high"], color=colour, alpha=0.2, lw=0)
            axes.plot(x, part["baseline_f1"], "--", color=GREY, marker=marker, ms=3, lw=1)
            axes.set(title=protocol, xlabel="training (%)", ylabel="F1 (%)")
        if "balustrade" in frame:
            panels[-1].plot(x, part["balustrade"], color=colour, marker=marker, ms=3)
            panels[-1].set(
                title="balustrades", xlabel="training (%)", ylabel="rows in balusters (%)"
            )
    figure.legend(loc="outside upper center", ncols=6)
    return figure
