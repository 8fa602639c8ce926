"""The figures of a whole run, and the tables of a translator's seeds and snapshots."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from balustrade.induction.protocols import PAPER
from balustrade.reporting import published
from balustrade.reporting.canvas import BLUE, GREEN, GREY, ORANGE, PANEL, Captioned, inches, titled
from balustrade.reporting.columns import (
    CONDITIONS,
    INTERVALS,
    KEYS,
    MISSING,
    bounds,
    conditions,
    interval_format,
    names,
    protocols_note,
    references_note,
    with_intervals,
)
from balustrade.reporting.methods import score_line
from balustrade.reporting.names import (
    PAPER_CITED,
    THEIR_METHOD,
    language_title,
    method_title,
    protocol_title,
    system_title,
    translator_title,
)
from balustrade.reporting.sweep import sweep_figure
from balustrade.reporting.tables import Line, Table, cell, grouped, pivot
from balustrade.study.rows import BleuRow, HeadsRow, ScoreRow, Variant


def seeds_table(scores: Sequence[ScoreRow]) -> Table:
    rows = [row for row in scores if row.system.role in ("main", "seed") and row.reads_the_model]
    rows = [row for row in rows if not row.system.pretrained]
    each = pd.DataFrame(
        names(row) | {"system": row.system.family, "f1": 100 * row.f1.value} | conditions(row)
        for row in rows
    )
    groups = each.groupby([*KEYS, "method"], sort=False)
    frame = groups["f1"].agg(seeds="count", f1_mean="mean", f1_sd="std", f1_min="min", f1_max="max")
    frame = frame.join(groups[CONDITIONS].first()).reset_index()
    blind = {(row.system.family, row.protocol.name, row.method) for row in rows if row.blind}
    visible = ~frame.set_index(["system", "protocol", "method"]).index.isin(blind)
    shown = pivot(_titled(frame[visible]), KEYS, "method", "{f1_mean:.1f} ({f1_sd:.1f})")
    note = (
        f"The mean of {frame['seeds'].max()} seeds, and their standard deviation in parentheses. "
        f"{protocols_note(row.protocol for row in rows)} {references_note(rows)}"
    )
    return Table(frame, "F1 from all heads, over training seeds.", shown, 3, note)


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(system=frame["system"].map(translator_title))


def learning_steps(scores: Sequence[ScoreRow]) -> Iterator[tuple[str, int, ScoreRow]]:
    """Yield each translator's scores with its name and its percentage of training, from 0 on."""
    snapshots = (row.system for row in scores if row.system.role == "snapshot")
    twins = {(system.language, system.family): system.untrained for system in snapshots}
    for (language, family), twin in twins.items():
        for row in scores:
            system = row.system
            if system.language != language or not row.reads_the_model:
                continue
            if system.name == twin:
                yield family, 0, row
            elif system.name in (family, f"{family}.at{system.percent}"):  # not another seed
                yield family, system.percent, row


def learning_frame(
    steps: Sequence[tuple[str, int, ScoreRow]], heads: Sequence[HeadsRow], bleu: Sequence[BleuRow]
) -> pd.DataFrame:
    """Return the `learning_steps` with each one's BLEU and patterns, where those are known."""
    bleus = {row.system: row.bleu.score for row in bleu}
    patterns = {row.system: row for row in heads}
    lines = []
    for family, percent, row in steps:
        own_bleu = bleus.get(row.system.name, MISSING)
        line = names(row) | {"system": family, "percent": percent} | with_intervals(f1=row.f1)
        line |= {"baseline_f1": row.test and 100 * row.test.baseline_score, "bleu": own_bleu.value}
        if row.system in patterns:
            line |= _patterns(patterns[row.system])
        line |= bounds("bleu", own_bleu, scale=1)
        lines.append(line | {"signature": row.signature} | conditions(row))
    return pd.DataFrame(lines)


def _patterns(row: HeadsRow) -> Line:
    overall = row.overall
    length = overall.baluster_length or MISSING
    return {
        "balustrade": 100 * overall.balustrade.value,
        "peakedness": 100 * overall.peakedness.value,
        "balustrade_heads": 100 * fmean(head.kind == "balustrade" for head in row.heads),
        **bounds("balustrade", overall.balustrade),
        **bounds("peakedness", overall.peakedness),
        **with_intervals(balustrade_hardened=overall.balustrade_hardened),
        "baluster_length": length.value,
        **bounds("baluster_length", length, scale=1),
    }


def learning_table(
    scores: Sequence[ScoreRow], heads: Sequence[HeadsRow], bleu: Sequence[BleuRow]
) -> Table:
    steps = list(learning_steps(scores))
    frame = learning_frame(steps, heads, bleu)
    stages = {"% trained": "{percent}", "BLEU": "{bleu:.1f}"}
    if heads:
        stages["% of rows in balusters"] = interval_format("balustrade")
    text, lines = _titled(frame), frame.to_dict("records")
    for title, form in stages.items():
        text[title] = [cell(line, form) for line in lines]
    ordered = grouped(grouped(text, "system"), "protocol")
    ordered = ordered[[not steps[place][2].blind for place in ordered.index]]
    shown = pivot(ordered, ["protocol", "system", *stages], "method", interval_format("f1"))
    rows = [row for _, _, row in steps]
    note = f"{INTERVALS} {protocols_note(row.protocol for row in rows)} {references_note(rows)}"
    return Table(frame, "F1 from all heads, as training goes on.", shown, 2, note)


COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9")
# With more kinds of marker than colours, many lines pass before two look the same.
MARKERS = "osD^vXh"


def overview_figures(
    scores: Sequence[ScoreRow],
    heads: Sequence[HeadsRow],
    curves: Mapping[str, pd.DataFrame],
    variants: Sequence[Variant],
) -> Iterator[Captioned]:
    """Yield the figures of the scores, of training (from its loss `curves`) and of any sweep."""
    shown = [row for row in scores if row.system.main_or_twin and row.control is None]
    shown = [row for row in shown if not row.blind]
    for protocol in dict.fromkeys(row.protocol for row in shown):
        rows = [row for row in shown if row.protocol == protocol]
        title = f"F1 from all heads under {protocol_title(protocol)}"
        caption = f"{title}, with 95% intervals."
        if protocol == PAPER and any(
            (r.system.language, r.system.name) in published.TREES for r in rows
        ):
            caption += " Their own figures are for other translators and sentences."
        lines = (score_line(row) | {"title": system_title(row.system)} for row in rows)
        figure = _scores(pd.DataFrame(lines), with_published=protocol == PAPER)
        name = f"scores.{protocol.name.replace(':', '.')}"
        yield name, titled(figure, title), f"{caption} {references_note(rows)}"
    if curves:
        caption = (
            "The translators' losses. Training has label smoothing. A development loss that still "
            "falls means that more training would help."
        )
        yield "training", titled(_training(curves), "Loss, in nats for each subword"), caption
    if steps := [step for step in learning_steps(scores) if step[2].by_the_papers_method]:
        caption = (
            f"Balustrades, and F1 by {THEIR_METHOD}, as training goes "
            "on. Bands are 95% intervals, and training is on a square-root scale. "
            f"{references_note([row for _, _, row in steps])}"
        )
        figure = _learning(learning_frame(steps, heads, []))
        yield "learning", titled(figure, f"Balustrades, and F1 by {THEIR_METHOD}"), caption
    if variants:
        yield sweep_figure(variants)


def _scores(frame: pd.DataFrame, with_published: bool) -> Figure:
    """Draw a panel for each language, and in it a band for each system."""
    languages = frame.groupby("language", sort=False)
    systems = max(part["system"].nunique() for _, part in languages)
    methods = list(frame.dropna(subset="baseline")["method"].unique())
    size = (
        max(6.5, (PANEL + inches(frame["title"])) * len(languages)),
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
                (method_title("rbal"), own["f1"]["rbal"], "--"),
                (method_title("lbal"), own["f1"]["lbal"], ":"),
            ):
                legend[name] = axes.plot([value] * 2, band, dashes, color=GREY, linewidth=1.2)[0]
            for index, (method, colour, marker) in enumerate(
                zip(methods, cycle(COLOURS), cycle(MARKERS))
            ):
                if method not in own.index:  # it cannot see this model
                    continue
                y, score = row + 0.8 * ((index + 0.5) / len(methods) - 0.5), own.loc[method]
                axes.plot([score["f1_low"], score["f1_high"]], [y, y], color=colour, linewidth=1)
                legend[method] = axes.plot(score["f1"], y, marker, color=colour, markersize=3.5)[0]
            if with_published and (theirs := published.TREES.get((str(language), str(system)))):
                y = row + 0.8 * (0.5 / len(methods) - 0.5)
                legend[PAPER_CITED] = axes.plot(theirs[2], y, "k*", markersize=7)[0]
        axes.set_yticks(range(len(by_system)), by_system["title"].first())
        axes.set(
            title=language_title(str(language)), xlabel="F1 (%)", ylim=(len(by_system) - 0.5, -0.5)
        )
    figure.legend(
        legend.values(),
        legend,
        loc="outside upper center",
        ncols=5 if len(max(legend, key=len)) <= 20 else 4,
    )
    return figure


def _training(curves: Mapping[str, pd.DataFrame]) -> Figure:
    figure = Figure((7, 3 + 0.15 * (len(curves) // 4)), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for (name, curve), colour, marker in zip(curves.items(), cycle(COLOURS), cycle(MARKERS)):
        for axes, column in zip(panels, ("loss", "development_loss"), strict=True):
            label = translator_title(name) if column == "loss" else None
            axes.plot(
                curve["epoch"], curve[column], color=colour, marker=marker, ms=3, lw=1, label=label
            )
            axes.set(xlabel="epoch", title="training" if column == "loss" else "development")
    panels[0].set(ylabel="loss")
    figure.legend(loc="outside upper center", ncols=min(len(curves), 6 if len(curves) <= 6 else 4))
    return figure


def _learning(frame: pd.DataFrame) -> Figure:
    """Draw a panel of the balustrades, if they were measured, and one for each protocol."""
    panels = [(str(name), part, "f1") for name, part in frame.groupby("protocol", sort=False)]
    if "balustrade" in frame:
        panels.insert(0, ("balustrades", panels[0][1], "balustrade"))
    figure = Figure((max(PANEL * len(panels), 5), 2.9), layout="constrained")
    legend = {}
    for axes, (title, part, measure) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        by_system = part.groupby("system", sort=False)
        for (system, own), colour, marker in zip(by_system, cycle(COLOURS), cycle(MARKERS)):
            x, low, high = own["percent"], own[f"{measure}_low"], own[f"{measure}_high"]
            name = translator_title(str(system))
            legend[name] = axes.plot(x, own[measure], color=colour, marker=marker, ms=3)[0]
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
