"""The tables of where a probe finds syntax, and of which kinds."""

from collections.abc import Sequence

import pandas as pd

from balustrade.fitting.kinds import PROBE
from balustrade.reporting.names import reader_title, rival_title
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
from balustrade.reporting.tables.formats import Table, frame_of
from balustrade.results.answers import fullest
from balustrade.results.findings import Gap, construction_gaps, frequent, layer_gaps
from balustrade.results.rivals import judge_parser
from balustrade.results.rows import ParserRow, ProbeRow


def _line(row: ProbeRow, names: Line, gap: Gap, own: str, rival: str) -> Line:
    """`own` and `rival` are the headings of the two scores."""
    system = row.system
    line: Line = {"language": system.language, "system": system.name, "protocol": row.protocol.name}
    scores = {own: gap.own, rival: gap.rival or MISSING, "lead": gap.lead or MISSING}
    return line | names | with_intervals(**scores) | conditions(row) | counts(row)


def _cells(row: ProbeRow, names: Line, gap: Gap, rival: str) -> Line:
    lead = interval_format("lead").format_map(with_intervals(lead=gap.lead or MISSING))
    return {
        "system": reader_title(row.system),
        **names,
        "probe": f"{100 * gap.own.value:.1f}",
        rival: f"{100 * gap.rival.value:.1f}" if gap.rival else "n/a",
        "lead": lead if gap.lead else "n/a",
    }


def probe_layers_table(probes: Sequence[ProbeRow]) -> Table:
    lines, shown = [], []
    for row in (row for row in probes if row.system.trained):
        for gap in layer_gaps(row, probes):
            lines.append(_line(row, {"layer": gap.name}, gap, "score", "context_free"))
            if row.system.role == "main":
                names: Line = {"protocol": row.protocol.name, "layer": gap.name}
                shown.append(_cells(row, names, gap, "context-free"))
    main = [row for row in probes if row.system.role == "main"]
    note = f"{measure_note(main)} {INTERVALS} {references_note(main)}"
    title = "A probe on each layer, beside one on the model with its context removed."
    frame = frame_of(lines, [*KEYS, "layer", "score", "context_free", "lead"])
    return Table(frame, title, pd.DataFrame(shown), 3, note)


def constructions_table(fitted: Sequence[ParserRow], probes: Sequence[ProbeRow]) -> Table:
    whole = {(row.system, row.protocol): row for row in fullest(fitted) if row.kind == PROBE}
    # People are shown what the first page speaks of: arcs where there are some, and else phrases.
    by_arcs = sorted(probes, key=lambda row: row.protocol.arcs)
    deciding = {row.system: row for row in by_arcs if row.system.role == "main"}
    lines, shown = [], []
    for row in (row for row in probes if row.system.trained):
        rival = judge_parser(whole[row.system, row.protocol], fitted).strongest().name
        gaps = list(construction_gaps(row, probes, rival))
        for kind, count, gap in gaps:
            names: Line = {"kind": kind, "name": gap.name, "count": count, "rival": rival}
            lines.append(_line(row, names, gap, "recall", "rival_recall"))
        for kind, count, gap in frequent(gaps) if deciding.get(row.system) is row else ():
            names = {"strongest rival": rival_title(rival), "of": f"{kind} {gap.name}"}
            shown.append(_cells(row, names | {"count": str(count)}, gap, "rival"))
    main = [*deciding.values()]
    note = f"{protocols_note(row.protocol for row in main)} {INTERVALS} {references_note(main)}"
    title = "The probe's recall of frequent constructions, beside its strongest rival's."
    frame = frame_of(lines, [*KEYS, "kind", "name", "count", "rival", "recall", "rival_recall"])
    return Table(frame, title, pd.DataFrame(shown), 3, note, "The TSV file has the rarer ones too.")
