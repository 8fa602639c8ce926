"""The figures of fitted parsers and of dependencies. Each shows the twin beside the model."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balustrade.fitting.kinds import NO_TREES, PROBE
from balustrade.protocols.metric import TITLES
from balustrade.reporting.figures.canvas import BLUE, GREY, ORANGE, PANEL, Captioned, panels, titled
from balustrade.reporting.figures.overview import COLOURS, MARKERS
from balustrade.reporting.names import language_title, protocol_title, reader_title, system_title
from balustrade.reporting.tables.fitted import SHOWN_RELATIONS, twin_row
from balustrade.results.answers import fullest
from balustrade.results.rivals import CONTEXT_FREE, TWIN, rival_rows
from balustrade.results.rows import ArcHeadsRow, ParserRow


def fitted_figures(
    fitted: Sequence[ParserRow], arcs: Sequence[ArcHeadsRow], carried: Sequence[ParserRow]
) -> Iterator[Captioned]:
    for protocol in dict.fromkeys(row.protocol for row in fitted):
        rows = [row for row in fitted if row.protocol == protocol and row.control is None]
        under = f"under {protocol_title(protocol)}"
        caption = (
            f"A probe's score by the number of trees that it saw, {under}. Dashed lines are the "
            "context-free twins, and dotted ones the strongest baselines."
        )
        if any(row.kind == NO_TREES for row in rows):
            caption += " At 0 is the parser that saw no trees."
        yield f"curve.{protocol.name}", titled(_curves(rows), f"A probe's score {under}"), caption
        caption = f"Each head's weight in the probe, {under}."
        yield (
            f"weights.{protocol.name}",
            titled(_weights(rows), f"A probe's weights {under}"),
            caption,
        )
        if moved := [row for row in carried if row.protocol == protocol]:
            title = f"A probe fitted in one language and scored in each, {under}"
            figure = titled(_transfer(moved), f"{title}: {TITLES[protocol.headline]} (%)")
            yield (
                f"transfer.{protocol.name}",
                figure,
                f"{title}. Compare a column with its diagonal.",
            )
    if arcs:
        title = "The best single head for each frequent relation"
        caption = f"{title}. A head knows a relation only if it is beyond the best fixed offset."
        yield "relations", titled(_relations(arcs), title), caption


def _curves(rows: Sequence[ParserRow]) -> Figure:
    """Draw a panel for each language."""
    languages = list(dict.fromkeys(row.system.language for row in rows))
    figure, all_axes = panels(len(languages), PANEL + 0.4)
    for axes, language in zip(all_axes, languages, strict=True):
        own = [r for r in rows if r.system.language == language and r.kind in (NO_TREES, PROBE)]
        sizes = sorted({row.trees for row in own})
        systems = dict.fromkeys(row.system for row in own if row.system.role == "main")
        for system, colour, marker in zip(systems, cycle(COLOURS), cycle(MARKERS)):
            points = sorted((row for row in own if row.system == system), key=lambda r: r.trees)
            x = [sizes.index(row.trees) for row in points]
            low, high = 100 * np.transpose([row.score.interval for row in points])
            y = [100 * row.score.value for row in points]
            axes.plot(x, y, marker=marker, ms=3.5, color=colour, label=system_title(system))
            axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
            twins = [rival_rows(row, rows).get(CONTEXT_FREE) for row in points]
            without_context = [100 * twin.score.value if twin else np.nan for twin in twins]
            axes.plot(x, without_context, "--", color=colour, lw=1)
            axes.axhline(100 * points[0].test.baseline_score, color=colour, linestyle=":", lw=1)
        axes.plot([], [], ":", color=GREY, lw=1, label="strongest baseline")
        axes.set_xticks(range(len(sizes)), map(str, sizes))
        axes.set(
            title=language_title(language),
            xlabel="trees",
            ylabel=f"{TITLES[own[0].protocol.headline]} (%)",
        )
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    return figure


def _weights(rows: Sequence[ParserRow]) -> Figure:
    probes = [row for row in fullest(rows) if row.kind == PROBE and row.system.role == "main"]
    figure, all_axes = panels(2 * len(probes), 2.2)
    for probe, *pair in zip(probes, all_axes[::2], all_axes[1::2], strict=True):
        both = [row for row in (probe, rival_rows(probe, rows).get(TWIN)) if row]
        top = max(weight for row in both for _, weight in row.weights)
        for axes, row in zip(pair, both, strict=False):
            layers = list(dict.fromkeys((head.model, head.layer) for head, _ in row.weights))
            width = max(head.index for head, _ in row.weights)
            grid = np.full((len(layers), width), np.nan)
            for head, weight in row.weights:
                grid[layers.index((head.model, head.layer)), head.index - 1] = weight
            extent = 0.5, width + 0.5, len(layers) - 0.5, -0.5
            image = axes.imshow(grid, cmap="Blues", vmin=0, vmax=top, aspect="auto", extent=extent)
            ticks = range(0, len(layers), -(-len(layers) // 12))
            axes.set_yticks(ticks, [str(layers[tick][1]) for tick in ticks])
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            stacked = ", model after model" if row.system.pooled else ""
            axes.set(title=reader_title(row.system), xlabel="head", ylabel=f"layer{stacked}")
        figure.colorbar(image, ax=pair[1], label="weight")
    return figure


def _transfer(rows: Sequence[ParserRow]) -> Figure:
    by_system = {row.system.name: system_title(row.system) for row in rows}
    languages = list(dict.fromkeys(row.system.language for row in rows))
    figure, all_axes = panels(len(by_system))
    for axes, (name, title) in zip(all_axes, by_system.items(), strict=True):
        grid = np.full((len(languages),) * 2, np.nan)
        for row in rows:
            if row.system.name == name and row.fitted_in in languages:
                y, x = languages.index(row.fitted_in), languages.index(row.system.language)
                grid[y, x] = score = 100 * row.score.value
                colour = "white" if score > 55 else "black"
                axes.text(x, y, f"{score:.0f}", ha="center", va="center", color=colour)
        axes.imshow(grid, cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(range(len(languages)), languages)
        axes.set_yticks(range(len(languages)), languages)
        axes.set(title=title, xlabel="scored in", ylabel="fitted in")
    return figure


def _relations(arcs: Sequence[ArcHeadsRow]) -> Figure:
    shown = [row for row in arcs if row.system.role == "main"]
    figure, all_axes = panels(len(shown))
    legend = {}
    for axes, row in zip(all_axes, shown, strict=True):
        relations = row.relations[:SHOWN_RELATIONS]
        twins = {each.name: each.accuracy for each in twin_row(row, arcs).relations}
        for label, estimates, marker, colour in (
            ("best fixed offset", [each.offset_accuracy for each in relations], "s", ORANGE),
            ("the twin's best head", [twins[each.name] for each in relations], "x", GREY),
            ("best head", [each.accuracy for each in relations], "o", BLUE),
        ):
            x = [100 * each.value for each in estimates]
            (legend[label],) = axes.plot(
                x, range(len(x)), marker, color=colour, ms=4, clip_on=False
            )
        axes.set_yticks(range(len(relations)), [f"{each.name} ({each.head})" for each in relations])
        axes.set(title=reader_title(row.system), xlabel="accuracy (%)", xlim=(0, 100))
        axes.invert_yaxis()
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=3)
    return figure
