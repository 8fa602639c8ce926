"""Where in a model the scores come from: its layers, and the heads that addition chose."""

from collections.abc import Iterator, Sequence

import pandas as pd

from balustrade.attention.heads import Head, join_heads
from balustrade.reporting.names import method_title, reader_title, under
from balustrade.reporting.tables.columns import (
    KEYS,
    Line,
    conditions,
    interval_format,
    names,
    protocols_note,
    references_note,
    with_intervals,
)
from balustrade.reporting.tables.formats import Table, frame_of
from balustrade.results.rows import ChosenHeads, HeadsRow, Profile, ScoreRow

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
    cells = pd.DataFrame(shown.values()).fillna("n/a")
    return Table(pd.DataFrame(lines), "F1 from each layer's heads.", cells, 2, note, more)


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
    found = [(row, row.chosen.heads) for row in heldout if row.chosen and row.reads_the_model]
    lines = [
        names(row) | with_intervals(f1=row.f1) | {"heads": join_heads(heads)} | conditions(row)
        for row, heads in found
    ]
    main = [(row, heads) for row, heads in found if row.system.role == "main" and not row.blind]
    shown = pd.DataFrame(
        {
            "system": reader_title(row.system),
            "protocol": row.protocol.name,
            "method": method_title(row.method),
            "heads": _listed(heads),
            "F1": interval_format("f1").format_map(with_intervals(f1=row.f1)),
        }
        for row, heads in main
    )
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


def _listed(heads: Sequence[Head]) -> str:
    named = ", ".join(map(str, heads[:NAMED_HEADS]))
    return f"{named} and {len(heads) - NAMED_HEADS} more" if len(heads) > NAMED_HEADS else named
