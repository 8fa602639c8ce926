"""The table of a training's steps, and the sentence that says when its syntax appears."""

from collections.abc import Sequence

import pandas as pd

from balustrade.protocols.metric import TITLES
from balustrade.reporting.names import reader_title
from balustrade.reporting.tables.columns import (
    INTERVALS,
    KEYS,
    MISSING,
    Line,
    conditions,
    interval_format,
    references_note,
    with_intervals,
)
from balustrade.reporting.tables.formats import Table, frame_of
from balustrade.results.rows import ParserRow, ProbeRow
from balustrade.results.series import Series, Step, StepRow, all_series

_HEADINGS = {
    "score": "probe",
    "context_free": "context-free twin",
    "no_trees": "no trees",
    "lead": "lead",
}


def series_sentence(series: Series) -> str:
    """Say from which step on the probe's lead is clear."""
    lead, first = f"The lead of {reader_title(series.system)}", series.steps[0]
    if first.answer.verdict == "unknown":
        return f"{lead} cannot be judged at any step, since there are too few sentences."
    if not (clear := series.since("present")):
        earlier = [s.name for s in series.steps if s.answer.verdict not in ("none", "trace")]
        if not earlier:
            return f"{lead} is clear at no step."
        return f"{lead} is clear{_aside(first)} at {', '.join(earlier)}, but not at the last step."

    def when(step: Step) -> str:
        return f"already at its first step, {step.name}" if step is first else f"from {step.name}"

    if (beyond := series.since("beyond-words")) is clear:
        return f"{lead} is clear over every rival {when(clear)}."
    said = f"{lead} is clear{_aside(clear)} {when(clear)}."
    if beyond:
        return f"{said} Over that twin too, it is clear {when(beyond)}."
    return f"{said} Over that twin, it is not clear at the end." if clear.context_free else said


def _aside(step: Step) -> str:
    return " over every rival but its context-free twin" if step.context_free else ""


def _line(series: Series, step: Step) -> Line:
    row, rival = step.probe.row, step.probe.contest.strongest()
    return {
        "language": row.system.language,
        "system": series.system.name,
        "protocol": row.protocol.name,
        "name": step.name,
        "step": None if step.number is None else f"{step.number:.15g}",
        **with_intervals(
            score=step.probe.score,
            context_free=step.context_free or MISSING,
            no_trees=step.no_trees or MISSING,
            lead=rival.margin,
        ),
        "rival": rival.name,
        "rival_score": 100 * rival.score,
        "verdict": step.answer.verdict,
        **with_intervals(**step.layers),
        **conditions(row),
        "sentences": row.sentences,
        "fitted_on": step.probe.trees,
    }


def series_table(
    fitted: Sequence[ParserRow], probes: Sequence[ProbeRow], steps: Sequence[StepRow]
) -> Table:
    found = [(each, step) for each in all_series(fitted, probes, steps) for step in each.steps]
    lines, shown = [_line(*each) for each in found], []
    headings = {n: h for n, h in _HEADINGS.items() if any(pd.notna(line[n]) for line in lines)}
    for (series, step), line in zip(found, lines, strict=True):
        cells = {"system": reader_title(series.system), "step": step.name}
        cells["verdict"] = step.answer.verdict
        for name, heading in headings.items():
            cells[heading] = "n/a" if pd.isna(line[name]) else interval_format(name).format(**line)
        shown.append(cells)
    rows = [step.probe.row for _, step in found]
    measure = " or ".join(dict.fromkeys(TITLES[row.protocol.headline] for row in rows))
    note = (
        "The lead is the probe's, over its strongest rival at that step. "
        f"{INTERVALS} {references_note(rows)}"
    )
    if "no_trees" in headings:
        note = f"No trees: a parser fitted without them. {note}"
    title = f"The probe's {measure} at each step of training."
    frame = frame_of(lines, [*KEYS, "name", "step", *_HEADINGS])
    return Table(frame, title, pd.DataFrame(shown), 3, note, "The TSV file has each layer's probe.")
