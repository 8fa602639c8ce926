"""The tables and figures of fitted parsers, and of dependencies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from math import nan

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balustrade.attention.heads import join_heads
from balustrade.induction.protocols import TITLES
from balustrade.probes.kinds import EMBEDDINGS, NO_TREES, PROBE, STATES
from balustrade.reporting.canvas import BLUE, GREY, ORANGE, PANEL, Captioned, panels, titled
from balustrade.reporting.columns import (
    INTERVALS,
    KEYS,
    MISSING,
    conditions,
    counts,
    interval_format,
    measure_note,
    protocols_note,
    references_note,
    rival_cells,
    rival_columns,
    with_intervals,
)
from balustrade.reporting.names import (
    language_title,
    method_title,
    protocol_title,
    reader_title,
    system_title,
)
from balustrade.reporting.overview import COLOURS, MARKERS
from balustrade.reporting.tables import Line, Table, cells, frame_of, pivot
from balustrade.study.answers import with_most_trees
from balustrade.study.leads import rival_rows
from balustrade.study.rivals import CONTEXT_FREE, RIVALS, UNTRAINED
from balustrade.study.rows import ArcHeadsRow, Measured, ParserRow

NAMED_HEADS, SHOWN_RELATIONS = 5, 12
NO_ARCS = "This needs a reference with arcs, and dependency among fitting.protocols."


def _names(row: Measured) -> Line:
    return {"language": row.system.language, "system": row.system.name, "role": row.system.role}


def parser_line(row: ParserRow, rows: Sequence[ParserRow]) -> Line:
    """Return all the columns of a parser's score. `score` is F1, or UAS."""
    measured = {name: each.score.value for name, each in rival_rows(row, rows).items()}
    rivals = rival_columns({name: measured.get(name) for name in RIVALS})
    strongest = [head for head, _ in sorted(row.weights, key=lambda each: -each[1])[:NAMED_HEADS]]
    reads_heads = row.control not in (EMBEDDINGS, STATES)
    return {
        **_names(row),
        "protocol": row.protocol.name,
        "parser": row.kind,
        "trees": row.trees,
        "fitted_in": row.fitted_in,
        "control": row.control or "none",
        **with_intervals(score=row.score, uuas=row.uuas or MISSING),
        "twin": rivals[UNTRAINED],
        "random": None,  # it keeps its place, and the other rivals come at the end
        "baseline": row.test.baseline,
        "baseline_score": 100 * row.test.baseline_score,
        "ceiling": 100 * row.ceiling,
        "heads": (join_heads(strongest) or "all") if reads_heads else None,
        "sentences": row.sentences,
        "signature": row.signature,
        **conditions(row),
        **{name: score for name, score in rivals.items() if name != UNTRAINED},
        **with_intervals(las=row.las or MISSING),
    }


def _notes(rows: Sequence[ParserRow]) -> str:
    return f"{measure_note(rows)} {references_note(rows)}"


def parsers_table(fitted: Sequence[ParserRow]) -> Table:
    lines = [parser_line(row, fitted) for row in fitted]
    ordered = sorted(
        zip(fitted, lines, strict=True),
        key=lambda each: (*_names(each[0]).values(), each[0].protocol.arcs, each[0].trees),
    )
    shown = [
        line
        | {
            UNTRAINED: line["twin"],
            "_system": reader_title(row.system),
            "_parser": f"{row.kind}, {row.trees} trees" if row.trees else row.kind,
            "_heads": str(line["heads"]).replace(",", ", "),
            "_baseline": method_title(row.test.baseline),
        }
        for row, line in ordered
        if row.system.role == "main" and not row.control and not row.blind
    ]
    columns = {
        "system": "{_system}",
        "protocol": "{protocol}",
        "parser": "{_parser}",
        "strongest heads": "{_heads}",
        "score": interval_format("score"),
        **({"UUAS": "{uuas:.1f}"} if any(row.uuas for row in fitted) else {}),
        **({"LAS": "{las:.1f}"} if any(row.las for row in fitted) else {}),
        **rival_cells(shown),
        "baseline": "{_baseline} {baseline_score:.1f}",
        "ceiling": "{ceiling:.1f}",
    }
    main = [row for row in fitted if row.system.role == "main"]
    note = (
        "“All heads” is not fitted, and “no trees” is unsupervised. The rivals are read alike."
        f" {_notes(main)}"
    )
    title = "Fitted parsers, by the number of trees that they saw."
    frame = frame_of(lines, [*KEYS, "parser", "score"])
    return Table(frame, title, cells(shown, columns), 4, note)


def weights_table(fitted: Sequence[ParserRow]) -> Table:
    lines = [
        _names(row)
        | {"protocol": row.protocol.name, "parser": row.kind, "head": str(head)}
        | {"layer": head.layer, "weight": weight}
        | {"share": 100 * weight / (sum(each for _, each in row.weights) or nan)}
        | {"title": reader_title(row.system)}
        for row in with_most_trees(fitted)
        if row.kind in (PROBE, NO_TREES) and row.system.main_or_twin
        for head, weight in row.weights
    ]
    frame = frame_of(lines, [*KEYS, "parser", "head", "layer", "weight", "share", "title"])
    keys = ["title", "protocol"]
    probes = frame[frame["parser"] == PROBE]
    by_layer = probes.groupby([*keys, "layer"], sort=False)["share"].sum().reset_index()
    shown = pivot(by_layer, keys, "layer", "{share:.0f}").rename(columns=str)
    return Table(
        frame.drop(columns="title"),
        "Each layer's share of a probe's weights, in percent.",
        shown.rename(columns={"title": "system"}),
        2,
        "A head's weight is the length of its vector of weights, one for each feature. "
        f"{protocols_note(row.protocol for row in fitted)}",
        "The TSV file has each head, and the unsupervised parsers.",
    )


def transfer_table(carried: Sequence[ParserRow]) -> Table:
    lines = [parser_line(row, carried) for row in carried]
    shown = pd.DataFrame(
        line | {"system": system_title(row.system), "fitted in": row.fitted_in}
        for row, line in zip(carried, lines, strict=True)
        if row.system.role == "main"
    )
    text = "{score:.1f} ({context_free:.1f}, {twin:.1f})"
    grid = pivot(shown, ["system", "protocol", "fitted in"], "language", text)
    note = (
        "In parentheses are the scores of the context-free twin and of the untrained one. "
        f"{_notes(carried)}"
    )
    title = "A probe fitted in one language, and scored in each."
    more = "Treebanks may be translations of each other, so each omits the sentences fitted on."
    return Table(frame_of(lines, [*KEYS, "fitted_in", "score"]), title, grid, 3, note, more)


def twin_row(row: ArcHeadsRow, rows: Sequence[ArcHeadsRow]) -> ArcHeadsRow:
    wanted = row.system.language, row.system.untrained
    return next(each for each in rows if (each.system.language, each.system.name) == wanted)


def relations_table(arcs: Sequence[ArcHeadsRow]) -> Table:
    lines, shown = [], []
    for row in arcs:
        twins = {each.name: 100 * each.accuracy.value for each in twin_row(row, arcs).relations}
        for rank, each in enumerate(row.relations):
            line = _names(row) | {"relation": each.name, "arcs": each.arcs, "head": str(each.head)}
            line |= {"direction": each.direction, "offset": each.offset}
            line |= with_intervals(accuracy=each.accuracy, offset_accuracy=each.offset_accuracy)
            lines.append(line | {"twin": twins[each.name]} | conditions(row) | counts(row))
            if row.system.role == "main" and rank < SHOWN_RELATIONS:
                shown.append(lines[-1] | {"_system": reader_title(row.system)})
    columns = {
        "system": "{_system}",
        "relation": "{relation}",
        "head": "{head}, {direction}",
        "accuracy": interval_format("accuracy"),
        "best offset": "{offset_accuracy:.1f} ({offset:+d})",
        "twin": "{twin:.1f}",
        "arcs": "{arcs}",
    }
    note = (
        "Under the dependency protocol, a word's head is taken to be the word that it attends to "
        f"most, or that attends most to it. {INTERVALS} {references_note(arcs)}"
    )
    frame = frame_of(lines, ["language", "system", "relation", "head", "accuracy"])
    title = "The best attention head for each relation, beside the best fixed offset."
    more = "The TSV file has all relations."
    return Table(
        frame, title, cells(shown, columns), 3, note if arcs else NO_ARCS, more if arcs else ""
    )


def arc_heads_table(arcs: Sequence[ArcHeadsRow]) -> Table:
    lines = [
        _names(row) | {"head": str(head), "layer": head.layer} | with_intervals(uuas=uuas)
        for row in arcs
        for head, uuas in row.uuas
    ]
    shown = []
    for row in arcs:
        best = sorted(row.uuas, key=lambda each: -each[1].value)[:NAMED_HEADS]
        ranked = {
            str(n): f"{head} {100 * uuas.value:.1f}" for n, (head, uuas) in enumerate(best, 1)
        }
        shown.append({"system": reader_title(row.system)} | ranked)
    note = (
        "Under the dependency protocol, each head gives its heaviest spanning tree. The heads are "
        "ranked on the sentences that they are scored on. "
        + references_note([replace(row, trees=0) for row in arcs])
    )
    frame = frame_of(lines, ["language", "system", "head", "layer", "uuas"])
    title = "The UUAS of the best single heads' own trees."
    return Table(frame, title, pd.DataFrame(shown).fillna("n/a"), 1, note if arcs else NO_ARCS)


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
            caption += " At 0 is the unsupervised parser."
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
    probes = [
        row for row in with_most_trees(rows) if row.kind == PROBE and row.system.role == "main"
    ]
    figure, all_axes = panels(2 * len(probes), 2.2)
    for probe, *pair in zip(probes, all_axes[::2], all_axes[1::2], strict=True):
        both = [row for row in (probe, rival_rows(probe, rows).get(UNTRAINED)) if row]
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
