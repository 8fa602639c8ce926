"""The tables of fitted parsers, and of dependencies. Each score has its rivals' beside it."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan

import pandas as pd

from balustrade.attention.heads import join_heads
from balustrade.fitting.kinds import NO_TREES, PROBE
from balustrade.reporting.names import method_title, reader_title, system_title
from balustrade.reporting.tables.columns import (
    INTERVALS,
    KEYS,
    MISSING,
    Line,
    conditions,
    counts,
    interval_format,
    measure_note,
    protocols_note,
    references_note,
    with_intervals,
)
from balustrade.reporting.tables.formats import Table, frame_of, spread
from balustrade.results.answers import fullest
from balustrade.results.rivals import CONTEXT_FREE, DISTANCE, RANDOM, TWIN, rival_rows
from balustrade.results.rows import ArcHeadsRow, Measured, ParserRow

NAMED_HEADS, SHOWN_RELATIONS = 5, 12
NO_ARCS = "This needs a reference with arcs, and dependency among fitting.protocols."


def _names(row: Measured) -> Line:
    return {"language": row.system.language, "system": row.system.name, "role": row.system.role}


def parser_line(row: ParserRow, rows: Sequence[ParserRow]) -> Line:
    """Return all the columns of a parser's score. `score` is F1, or UAS."""
    rivals = {name: 100 * each.score.value for name, each in rival_rows(row, rows).items()}
    strongest = [head for head, _ in sorted(row.weights, key=lambda each: -each[1])[:NAMED_HEADS]]
    line = _names(row) | {"protocol": row.protocol.name, "parser": row.kind, "trees": row.trees}
    line |= {"fitted_in": row.fitted_in, "control": row.control or "none"}
    line |= with_intervals(score=row.score, uuas=row.uuas or MISSING)
    return line | {
        "twin": rivals.get(TWIN, nan),
        "random": rivals.get(RANDOM, nan),
        "baseline": row.test.baseline,
        "baseline_score": 100 * row.test.baseline_score,
        "ceiling": 100 * row.ceiling,
        "heads": join_heads(strongest) or "all",
        "sentences": row.sentences,
        "signature": row.signature,
        **conditions(row),
        "distance": rivals.get(DISTANCE, nan),
        "context_free": rivals.get(CONTEXT_FREE, nan),
    }


def _notes(rows: Sequence[ParserRow]) -> str:
    return f"{measure_note(rows)} {references_note(rows)}"


def parsers_table(fitted: Sequence[ParserRow]) -> Table:
    shown = []
    for row in sorted(
        fitted, key=lambda row: (row.system.language, row.system.name, row.protocol.arcs, row.trees)
    ):
        if row.system.role == "main" and not row.control and not row.blind:
            line = parser_line(row, fitted)
            shown.append(
                {
                    "system": reader_title(row.system),
                    "protocol": row.protocol.name,
                    "parser": f"{row.kind}, {row.trees} trees" if row.trees else row.kind,
                    "strongest heads": str(line["heads"]).replace(",", ", "),
                    "score": interval_format("score").format_map(line),
                    "UUAS": f"{100 * row.uuas.value:.1f}" if row.uuas else "n/a",
                    "untrained": f"{line['twin']:.1f}",
                    "distance": f"{line['distance']:.1f}".replace("nan", "n/a"),
                    "context-free": f"{line['context_free']:.1f}".replace("nan", "n/a"),
                    "baseline": f"{method_title(row.test.baseline)} {line['baseline_score']:.1f}",
                    "ceiling": f"{line['ceiling']:.1f}",
                }
            )
    frame = frame_of((parser_line(row, fitted) for row in fitted), [*KEYS, "parser", "score"])
    cells = pd.DataFrame(shown)
    if not any(row.uuas for row in fitted):
        cells = cells.drop(columns="UUAS", errors="ignore")
    main = [row for row in fitted if row.system.role == "main"]
    note = f"“All heads” is read without fitting. The rivals are read alike. {_notes(main)}"
    title = "Fitted parsers, by the number of trees that they saw."
    return Table(frame, title, cells, 4, note)


def weights_table(fitted: Sequence[ParserRow]) -> Table:
    lines = [
        _names(row)
        | {"protocol": row.protocol.name, "parser": row.kind, "head": str(head)}
        | {"layer": head.layer, "weight": weight}
        | {"share": 100 * weight / (sum(each for _, each in row.weights) or nan)}
        | {"title": reader_title(row.system)}
        for row in fullest(fitted)
        if row.kind in (PROBE, NO_TREES) and row.system.main_or_twin
        for head, weight in row.weights
    ]
    frame = frame_of(lines, [*KEYS, "parser", "head", "layer", "weight", "share", "title"])
    keys = ["title", "protocol"]
    probes = frame[frame["parser"] == PROBE]
    by_layer = probes.groupby([*keys, "layer"], sort=False)["share"].sum().reset_index()
    shown = spread(by_layer, keys, "layer", "{share:.0f}").rename(columns=str)
    return Table(
        frame.drop(columns="title"),
        "Each layer's share of a probe's weights, in percent.",
        shown.rename(columns={"title": "system"}),
        2,
        "A head's weight is the length of its vector of weights, one for each feature. "
        f"{protocols_note(row.protocol for row in fitted)}",
        "The TSV file has each head, and the parsers that saw no trees.",
    )


def transfer_table(carried: Sequence[ParserRow]) -> Table:
    lines = [parser_line(row, carried) for row in carried]
    shown = pd.DataFrame(
        line | {"system": system_title(row.system), "fitted in": row.fitted_in}
        for row, line in zip(carried, lines, strict=True)
        if row.system.role == "main"
    )
    text = "{score:.1f} ({context_free:.1f}, {twin:.1f})"
    cells = spread(shown, ["system", "protocol", "fitted in"], "language", text)
    note = (
        "In parentheses are the scores of the context-free twin and of the untrained one. "
        f"{_notes(carried)}"
    )
    title = "A probe fitted in one language, and scored in each."
    more = "Treebanks may be translations of each other, so each omits the sentences fitted on."
    return Table(frame_of(lines, [*KEYS, "fitted_in", "score"]), title, cells, 3, note, more)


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
                shown.append(
                    {
                        "system": reader_title(row.system),
                        "relation": each.name,
                        "head": f"{each.head}, {each.direction}",
                        "accuracy": interval_format("accuracy").format_map(line),
                        "best offset": f"{line['offset_accuracy']:.1f} ({each.offset:+d})",
                        "twin": f"{twins[each.name]:.1f}",
                        "arcs": str(each.arcs),
                    }
                )
    note = (
        "Under the dependency protocol, a word's head is taken to be the word that it attends to "
        f"most, or that attends most to it. {INTERVALS} {references_note(arcs)}"
    )
    frame = frame_of(lines, ["language", "system", "relation", "head", "accuracy"])
    title = "The best attention head for each relation, beside the best fixed offset."
    more = "The TSV file has all relations."
    return Table(
        frame, title, pd.DataFrame(shown), 3, note if arcs else NO_ARCS, more if arcs else ""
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
