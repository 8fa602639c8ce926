"""The figures of a whole run: scores beside their baselines, and training."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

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
        caption = (
            "Balustrades, and the F1 of the paper's method under each protocol, as training goes "
            "on. Bands are 95% intervals, and training is on a square-root scale."
        )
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
    """A panel of the balustrades, if they were measured, and one of F1 for each protocol."""
    by_protocol = [(str(name), part, "f1") for name, part in frame.groupby("protocol", sort=False)]
    panels = [("balustrades", by_protocol[0][1], "balustrade")] * ("balustrade" in frame)
    panels += by_protocol
    figure = Figure((max(PANEL * len(panels), 5), 2.9), layout="constrained")
    legend = {}
    for axes, (title, part, measure) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        by_system = part.groupby("system", sort=False)
        for (system, own), colour, marker in zip(by_system, cycle(COLOURS), cycle(MARKERS)):
            x, low, high = own["percent"], own[f"{measure}_low"], own[f"{measure}_high"]
            legend[str(system)] = axes.plot(x, own[measure], color=colour, marker=marker, ms=3)[0]
            axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
            if measure == "f1":
                axes.plot(x, own["baseline_f1"], "--", color=colour, lw=1)
        # Most of the change comes early.
        axes.set_xscale("function", functions=(_signed_power(0.5), _signed_power(2)))
        axes.set_xticks([0, 1, 10, 25, 50, 100])
        label = "F1 (%)" if measure == "f1" else "rows in balusters (%)"
        axes.set(title=title, xlabel="training (%)", ylabel=label)
    legend["strongest baseline"] = Line2D([], [], linestyle="--", color=GREY, lw=1)
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=7)
    return figure


def _signed_power(exponent: float) -> Callable[[Any], Any]:
    return lambda x: np.sign(x) * np.abs(x) ** exponent
