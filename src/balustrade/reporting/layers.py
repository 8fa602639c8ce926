"""The tables and figures of a model's layers and heads: their scores and their patterns."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from balustrade.attention.heads import Head, join_heads
from balustrade.reporting import published
from balustrade.reporting.canvas import BLUE, FONT_SIZE, GREY, ORANGE, PANEL, inches
from balustrade.reporting.columns import (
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
from balustrade.reporting.names import PAPER_CITED, reader_title, system_title, under
from balustrade.reporting.tables import Line, Table, cells, frame_of
from balustrade.scoring.bootstrap import Estimate
from balustrade.scoring.patterns import CLASSES, HeadPatterns
from balustrade.study.rows import ChosenHeads, HeadsRow, Profile, ScoreRow

# People are shown no more names than these.
NAMED_HEADS = 12


def chosen_for(row: HeadsRow, profile: Profile, heldout: Sequence[ScoreRow]) -> ChosenHeads | None:
    """Return the heads that addition chose in the profile's way, if the run searched for them."""
    wanted = row.system, profile.method, profile.protocol
    found = (each for each in heldout if (each.system, each.method, each.protocol) == wanted)
    return next((each.chosen for each in found if each.reads_the_model), None)


def layer_scores_table(rows: Sequence[HeadsRow], heldout: Sequence[ScoreRow]) -> Table:
    lines: list[Line] = []
    shown: dict[tuple[str, object], Line] = {}
    for row in rows:
        system = reader_title(row.system)
        for profile in row.profiles:
            own = list(_layer_lines(row, profile, chosen_for(row, profile, heldout)))
            lines += own
            if row.system.role != "main" or profile.blind:
                continue
            for line in own:
                start: Line = {"system": system, "layer": str(line["layer"])}
                shown.setdefault((system, line["layer"]), start).update(_texts(line, profile, row))
    profiles = rows[0].profiles
    ways = ", and then by ".join(under(each.method, each.protocol) for each in profiles)
    note = (
        f"By {ways}. The best head is the best on these very sentences. “Chosen” counts the heads "
        f"that head addition chose. {blind_note(rows)} {main_note(rows)}"
    )
    more = "The TSV file has intervals, baselines, untrained models and the chosen heads' names."
    grid = pd.DataFrame(shown.values()).fillna("n/a")
    return Table(pd.DataFrame(lines), "F1 from each layer's heads.", grid, 2, note, more)


def main_note(rows: Sequence[HeadsRow]) -> str:
    return references_note([row for row in rows if row.system.role == "main"])


def blind_note(rows: Sequence[HeadsRow]) -> str:
    """Name the systems whose attention a method cannot see."""
    return " ".join(
        f"The method {profile.method} cannot see the attention of {reader_title(row.system)}."
        for row in rows
        for profile in row.profiles
        if profile.blind and row.system.role == "main"
    )


def _layer_lines(row: HeadsRow, profile: Profile, chosen: ChosenHeads | None) -> Iterator[Line]:
    for layer, f1 in profile.layers:
        best, best_f1 = profile.best_head(layer)
        own = [head for head in chosen.heads if head.layer == layer] if chosen else []
        yield {
            "language": row.system.language,
            "system": row.system.name,
            "protocol": profile.protocol.name,
            "method": profile.method,
            "layer": layer,
            **with_intervals(f1=f1),
            "best_head": str(best),
            **with_intervals(best_head_f1=best_f1),
            "chosen_heads": join_heads(own),
            "chosen_count": len(own) if chosen else None,
            "baseline": profile.baseline,
            "baseline_f1": 100 * profile.baseline_f1,
            "role": row.system.role,
            **conditions(row),
        }


def _texts(line: Line, profile: Profile, row: HeadsRow) -> Line:
    """Return one way's columns of a layer. Their headings tell the two ways apart."""
    way = profile.method
    if profile != row.profiles[0] and way == row.profiles[0].method:
        way = profile.protocol.name
    count = line["chosen_count"]
    return {
        f"{way} F1": f"{line['f1']:.1f}",
        f"{way} best head": f"{line['best_head']} {line['best_head_f1']:.1f}",
        f"{way} chosen": "n/a" if count is None else str(count),
    }


def chosen_heads_table(heldout: Sequence[ScoreRow]) -> Table:
    found = [
        (row, _chosen_line(row, row.chosen.heads))
        for row in heldout
        if row.chosen and row.reads_the_model
    ]
    main = [(row, line) for row, line in found if row.system.role == "main" and not row.blind]
    columns = {
        "system": "{_system}",
        "protocol": "{protocol}",
        "method": "{method}",
        "heads": "{_heads}",
        "F1": interval_format("f1"),
    }
    lines, shown = [line for _, line in found], cells((line for _, line in main), columns)
    note = (
        "The heads are in the order in which head addition chose them. "
        f"{protocols_note(row.protocol for row, _ in main)} "
        + references_note([row for row, _ in main])
    )
    frame = frame_of(lines, [*KEYS, "method", "f1", "f1_low", "f1_high", "heads"])
    more = "The TSV file has every head, and the untrained models."
    return Table(
        frame, "The heads behind each score, by protocol and method.", shown, 4, note, more
    )


def _chosen_line(row: ScoreRow, heads: Sequence[Head]) -> Line:
    named = ", ".join(map(str, heads[:NAMED_HEADS]))
    more = f" and {len(heads) - NAMED_HEADS} more" if len(heads) > NAMED_HEADS else ""
    line = names(row) | with_intervals(f1=row.f1) | {"heads": join_heads(heads)} | conditions(row)
    return line | {"_system": reader_title(row.system), "_heads": named + more}


NOT_SHARES = ("shift", "baluster_length")
SHOWN_HEADS = 3


def heads_table(rows: Sequence[HeadsRow]) -> Table:
    frame = pd.DataFrame(
        _head_line(row, patterns) | _featured_line(row.profiles[-1], f1)
        for row in rows
        for patterns, (_, f1) in zip(row.heads, row.profiles[-1].heads, strict=True)
    )
    titled = frame.assign(system=[system_title(row.system) for row in rows for _ in row.heads])
    blind = [bool(row.profiles[-1].blind) for row in rows for _ in row.heads]
    titled["featured_f1"] = titled["featured_f1"].mask(pd.Series(blind))
    main = titled[frame["role"] == "main"]
    profiles = rows[0].profiles
    scores = dict(zip(("f1", "featured_f1"), profiles, strict=False))
    ranks = main.groupby(["language", "system"])[[*scores]].rank(method="first", ascending=False)
    columns = {name: f"{{{name}}}" for name in ("language", "system", "head", "class")}
    columns |= {name: f"{{{name}:.0f}}%" for name in ("balustrade", "peakedness", "consistency")}
    for name, each in scores.items():
        columns[f"F1, {each.method}, {each.protocol.name}"] = f"{{{name}:.1f}}%"
    shown = cells(main[ranks.min(axis=1) <= SHOWN_HEADS].to_dict("records"), columns)
    ways = ", and by ".join(under(each.method, each.protocol) for each in profiles)
    note = f"The best by their own F1, by {ways}. {blind_note(rows)} {main_note(rows)}"
    more = "The TSV file has every head, every pattern's score, and the interval of each F1."
    return Table(frame, "Each system's best single heads.", shown, 4, note, more)


def _featured_line(profile: Profile, f1: Estimate) -> Line:
    way: Line = {"featured_method": profile.method, "featured_protocol": profile.protocol.name}
    return way | with_intervals(featured_f1=f1)


def _head_line(row: HeadsRow, patterns: HeadPatterns) -> Line:
    f1, measures = patterns.f1 or MISSING, patterns.measures
    line: Line = {"language": row.system.language, "system": row.system.name}
    line |= {"head": str(patterns.head), "layer": patterns.head.layer, "class": patterns.kind}
    line |= {name: v if name in NOT_SHARES else 100 * v for name, v in measures.items()}
    line |= {"f1": 100 * f1.value, "role": row.system.role}
    return line | bounds("f1", f1) | conditions(row)


def classes_table(rows: Sequence[HeadsRow]) -> Table:
    lines, visible = [], []
    for row in rows:
        by_layer: dict[str, list[str]] = {}
        for each in row.heads:
            by_layer.setdefault(str(each.head.layer), []).append(each.kind)
        by_layer["all"] = [each.kind for each in row.heads]
        for layer, kinds in by_layer.items():
            line: Line = {"language": row.system.language, "system": row.system.name}
            shares = {name: 100 * kinds.count(name) / len(kinds) for name in CLASSES}
            lines.append(line | {"layer": layer} | shares | {"role": row.system.role})
            if row.system.role == "main" or (row.system.role, layer) == ("untrained", "all"):
                visible.append(lines[-1] | {"system": system_title(row.system)})
    columns = {name: f"{{{name}}}" for name in ("language", "system", "layer")}
    frame = frame_of(lines)
    shown = cells(visible, columns | {name: f"{{{name}:.0f}}%" for name in CLASSES})
    theirs = {"language": "", "system": PAPER_CITED, "layer": "all", **published.CLASS_SHARES}
    shown = pd.concat([shown, pd.DataFrame([theirs])]).fillna("")
    note = (
        f"{PAPER_CITED} estimated their shares by eye. Their balustrades include the heads that "
        "attend to the sentence's end, which have a class of their own here."
    )
    return Table(frame, "The share of heads in each class, by layer.", shown, 3, note)


# With more layers, only some get a label.
LABELLED_LAYERS = 12


def head_map(profile: Profile, chosen: Collection[Head]) -> Figure:
    """Draw each head's own F1, a layer to a row, with the `chosen` ones in frames."""
    layers = [layer for layer, _ in profile.layers]
    grid = np.reshape([100 * f1.value for _, f1 in profile.heads], (len(layers), -1))
    width = grid.shape[1]
    wide = max(0.45 * width, inches([_title(profile)], FONT_SIZE + 1))
    figure = Figure((0.7 + wide, 0.8 + 0.35 * max(len(layers), 2)), layout="constrained")
    axes = figure.subplots()
    darkest = grid.max() + 0.6 * np.ptp(grid)  # so that black text stays legible
    axes.imshow(grid, cmap="Blues", aspect="auto", vmax=darkest, interpolation="none")
    for ((row, column), value), (head, _) in zip(np.ndenumerate(grid), profile.heads, strict=True):
        text = axes.text(column, row, f"{value:.1f}", ha="center", va="center")
        text.set_in_layout(False)
        if head in chosen:
            text.set_fontweight("bold")
            axes.add_patch(Rectangle((column - 0.45, row - 0.45), 0.9, 0.9, fill=False, lw=1.2))
    axes.set_xticks(range(width), [str(head + 1) for head in range(width)])
    axes.set_yticks(range(len(layers)), map(str, layers))
    axes.set(title=_title(profile), xlabel="head", ylabel="layer")
    return figure


def _title(profile: Profile) -> str:
    return f"{profile.method}, {profile.protocol.name}"


def by_layer(profiles: Sequence[Profile], untrained: Sequence[Profile]) -> Figure:
    """Draw a panel for each profile, with that of the untrained twin."""
    figure = Figure((max(1.25 * PANEL * len(profiles), 4.5), 3), layout="constrained")
    panels = figure.subplots(1, len(profiles), squeeze=False)[0]
    for axes, profile, twin in zip(panels, profiles, untrained, strict=True):
        layers = [layer for layer, _ in profile.layers]
        value, low, high = 100 * np.array([(f1.value, *f1.interval) for _, f1 in profile.layers]).T
        best = [100 * profile.best_head(layer)[1].value for layer in layers]
        twins = [100 * f1.value for _, f1 in twin.layers]
        axes.fill_between(layers, low, high, color=BLUE, alpha=0.2, lw=0)
        axes.plot(layers, value, "o-", color=BLUE, ms=3, lw=1.2, label="all of the layer's heads")
        axes.plot(layers, best, "^-", color=ORANGE, ms=3, lw=1, label="its best head")
        axes.plot(layers, twins, "x:", color=GREY, ms=3, lw=1, label="all heads, untrained")
        axes.axhline(100 * profile.baseline_f1, ls="--", c="k", lw=1, label="strongest baseline")
        if len(layers) <= LABELLED_LAYERS:
            axes.set_xticks(layers)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(title=_title(profile), xlabel="layer", ylabel="F1 (%)")
        axes.set_xlim(0.5, layers[-1] + 0.5)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
