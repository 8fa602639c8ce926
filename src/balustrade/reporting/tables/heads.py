"""Each head's patterns and class, and the classes' shares."""

from collections.abc import Sequence

import pandas as pd

from balustrade.reporting import published
from balustrade.reporting.names import PAPER_CITED, system_title, under
from balustrade.reporting.tables.columns import (
    MISSING,
    Line,
    bounds,
    conditions,
    with_intervals,
)
from balustrade.reporting.tables.formats import Table, cells
from balustrade.reporting.tables.layers import blind_note, main_note
from balustrade.results.rows import HeadsRow, Profile
from balustrade.scoring.patterns import CLASSES, HeadPatterns
from balustrade.statistics.estimates import Estimate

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
    columns = {name: (name, "{}") for name in ("language", "system", "head", "class")}
    columns |= {name: (name, "{:.0f}%") for name in ("balustrade", "peakedness", "consistency")}
    for name, each in scores.items():
        columns[name] = f"F1, {each.method}, {each.protocol.name}", "{:.1f}%"
    shown = cells(main[ranks.min(axis=1) <= SHOWN_HEADS], columns)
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
    lines, titles = [], []
    for row in rows:
        by_layer: dict[str, list[str]] = {}
        for each in row.heads:
            by_layer.setdefault(str(each.head.layer), []).append(each.kind)
        by_layer["all"] = [each.kind for each in row.heads]
        for layer, kinds in by_layer.items():
            line: Line = {"language": row.system.language, "system": row.system.name}
            shares = {name: 100 * kinds.count(name) / len(kinds) for name in CLASSES}
            lines.append(line | {"layer": layer} | shares | {"role": row.system.role})
            titles.append(system_title(row.system))
    frame = pd.DataFrame(lines)
    whole_twins = (frame["role"] == "untrained") & (frame["layer"] == "all")
    columns = {name: (name, "{}") for name in ("language", "system", "layer")}
    columns |= {name: (name, "{:.0f}%") for name in CLASSES}
    shown = cells(frame.assign(system=titles)[(frame["role"] == "main") | whole_twins], columns)
    theirs = {"language": "", "system": PAPER_CITED, "layer": "all", **published.CLASS_SHARES}
    shown = pd.concat([shown, pd.DataFrame([theirs])]).fillna("")
    note = (
        f"{PAPER_CITED} estimated their shares by eye. Their balustrades include the heads that "
        "attend to the sentence's end, which have a class of their own here."
    )
    return Table(frame, "The share of heads in each class, by layer.", shown, 3, note)
