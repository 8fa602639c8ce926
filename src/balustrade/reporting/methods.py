"""The tables that say how far a score can be trusted: other protocols, baselines and controls."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd

from balustrade.attention.heads import join_heads
from balustrade.induction.controls import CONTROLS
from balustrade.probes.kinds import EMBEDDINGS
from balustrade.reporting.columns import (
    CONDITIONS,
    KEYS,
    STAR,
    conditions,
    interval_format,
    lead_columns,
    names,
    protocols_note,
    references_note,
    rival_columns,
    titles,
    with_intervals,
)
from balustrade.reporting.names import method_title, system_title
from balustrade.reporting.tables import Line, Table, frame_of, grouped, pivot
from balustrade.scoring.bootstrap import Subscore
from balustrade.study.leads import MethodLeads
from balustrade.study.rivals import RIVALS, TWINS, UNTRAINED
from balustrade.study.rows import ScoreRow

SHOWN_PARTS = 6
# The rivals that read a trained model's attention. The untrained twin has lines of its own.
TRAINED_RIVALS = [n for n, kind in RIVALS.items() if kind.twin != UNTRAINED and n != EMBEDDINGS]
CANNOT_SEE = "† The method cannot see this attention."


def score_line(row: ScoreRow) -> Line:
    """Return the columns of a score that need no other score."""
    line = names(row) | {"control": row.control or "none", "role": row.system.role}
    line |= with_intervals(
        f1=row.f1, precision=row.precision, recall=row.recall, corpus_f1=row.corpus_f1
    )
    if test := row.test:
        line |= {"baseline": test.baseline, "baseline_f1": 100 * test.baseline_score}
        line |= with_intervals(difference=test.difference)
        line |= {"p_value": test.difference.p_value, "beats": ",".join(test.beats)}
    if chosen := row.chosen:
        line |= {"heads": join_heads(chosen.heads), "head_count": len(chosen.heads)}
        line |= {"objective": chosen.objective, "selected_on": chosen.selected_on}
    return line | {"sentences": row.sentences, "signature": row.signature} | conditions(row)


def _judged_frame(rows: Sequence[ScoreRow]) -> pd.DataFrame:
    """Return all the columns: the score's own, its ceiling, its lead, and some rivals' scores."""
    methods, rows = MethodLeads(rows), without_twins(rows)
    all_leads = [methods.leads(row) for row in rows]
    leads = pd.DataFrame(lead_columns(each) if each else {} for each in all_leads)
    scores = (each.scores() if each else {} for each in all_leads)
    rivals = pd.DataFrame(rival_columns({n: own.get(n) for n in TRAINED_RIVALS}) for own in scores)
    further = pd.DataFrame({"ceiling": 100 * row.ceiling, "blind": row.blind} for row in rows)
    own = frame_of(map(score_line, rows), [*KEYS, "method", "control", "role", "f1"])
    return pd.concat([own, further, leads, rivals], axis=1)


def without_twins(rows: Iterable[ScoreRow]) -> list[ScoreRow]:
    """Leave out the rows of the `TWINS`, whose scores stand in their models' lines."""
    return [row for row in rows if row.system.role not in TWINS]


def starred_f1(row: ScoreRow, methods: MethodLeads) -> str:
    """Return the F1 with its interval, a star if it is a win, and any count of heads.

    A method that cannot see the model gets only a dagger.
    """
    if row.blind:
        return "†"
    leads = methods.leads(row)
    text = "*" if leads and leads.wins else ""
    text += interval_format("f1").format_map(with_intervals(f1=row.f1))
    return f"{text} ({len(row.chosen.heads)})" if row.chosen else text


def strongest_baseline(row: ScoreRow) -> str:
    return (
        f"{method_title(row.test.baseline)} {100 * row.test.baseline_score:.1f}" if row.test else ""
    )


def _setting_note(rows: Sequence[ScoreRow]) -> str:
    return f"{protocols_note(row.protocol for row in rows)} {references_note(rows)}"


def _titled(frame: pd.DataFrame, rows: Sequence[ScoreRow]) -> pd.DataFrame:
    """Return the frame with its systems' names for people."""
    return frame.replace({"system": {row.system.name: system_title(row.system) for row in rows}})


def _beside_baselines(rows: Sequence[ScoreRow]) -> pd.DataFrame:
    methods = MethodLeads(rows)
    shown = pd.DataFrame(
        titles(row)
        | {"strongest baseline": strongest_baseline(row), "ceiling": f"{100 * row.ceiling:.1f}"}
        | {"text": starred_f1(row, methods)}
        for row in rows
        if row.system.main_or_twin and row.reads_the_model
    )
    if shown.empty:
        return shown
    keys = ["protocol", "language", "system", "strongest baseline", "ceiling"]
    return pivot(grouped(shown, "protocol"), keys, "method", "{text}")


def _notes(rows: Sequence[ScoreRow]) -> str:
    shown = [row for row in rows if row.system.main_or_twin and row.reads_the_model]
    blind = [CANNOT_SEE] if any(row.blind for row in shown) else []
    return " ".join([STAR, *blind, _setting_note(shown)])


def scores_table(scores: Sequence[ScoreRow]) -> Table:
    title = "F1 from all heads, by protocol and method."
    reasons = dict.fromkeys(row.blind for row in _trained(scores) if row.blind)
    why = " ".join(f"† {reason}" for reason in reasons)
    return Table(_judged_frame(scores), title, _beside_baselines(scores), 4, _notes(scores), why)


def heldout_table(heldout: Sequence[ScoreRow]) -> Table:
    title = "F1 from the heads that head addition chose."
    note = "Every sentence took part in the selection: lower selection.sentences."
    if heldout:
        note = f"In parentheses is the number of heads. {_notes(heldout)}"
    more = "The TSV file names the heads."
    return Table(_judged_frame(heldout), title, _beside_baselines(heldout), 4, note, more)


def _trained(scores: Sequence[ScoreRow]) -> list[ScoreRow]:
    """Return each method's scores on the main systems' own attention."""
    return [row for row in scores if row.system.role == "main" and row.reads_the_model]


def controls_table(scores: Sequence[ScoreRow]) -> Table:
    found = {(r.system.language, r.system.name, r.protocol, r.method, r.control): r for r in scores}
    lines, visible = [], []
    for row in _trained(scores):
        system = row.system
        shown_for = {"trained": (system.name, None), "untrained": (system.untrained, None)} | {
            name: (system.untrained if control.of_untrained else system.name, name)
            for name, control in CONTROLS.items()
        }
        # Those of the model itself come first, and those of its untrained twin after them.
        for attention, (owner, control) in sorted(
            shown_for.items(), key=lambda each: each[1][0] != system.name
        ):
            if other := found.get((system.language, owner, row.protocol, row.method, control)):
                line = names(row) | {"attention": attention}
                line |= with_intervals(f1=other.f1, right_branching=other.right_branching)
                line |= {"signature": other.signature} | conditions(other)
                lines.append(line | {"sentences": other.sentences})
                visible.append(not row.blind)
    frame = pd.DataFrame(lines)
    mirrored = "A method that favours no side scores the same on mirrored attention. "
    note = mirrored * ("mirrored" in {*frame["attention"]}) + _setting_note(_trained(scores))
    titled = _titled(frame[visible], scores)
    shown = pivot(titled, [*KEYS, "method"], "attention", interval_format("f1"))
    return Table(frame, "F1 from all heads, beside the controls.", shown, 4, note)


def branching_table(scores: Sequence[ScoreRow]) -> Table:
    lines = [
        names(row)
        | {"method": method}
        | with_intervals(right_branching=share)
        | conditions(row)
        | {"sentences": row.sentences}
        for row in _trained(scores)
        for method, share in (
            ("reference", row.reference_right_branching),
            (row.method, row.right_branching),
        )
    ]
    frame = pd.DataFrame(lines).drop_duplicates([*KEYS, "method"])
    note = (
        f"100 is fully right-branching, and 50 favours no side. {_setting_note(_trained(scores))}"
    )
    shown = pivot(_titled(frame, scores), KEYS, "method", interval_format("right_branching"))
    return Table(frame, "How right-branching the trees are.", shown, 3, note)


def labels_table(scores: Sequence[ScoreRow]) -> Table:
    columns = "label", "spans", "recall"
    return _breakdown(scores, lambda row: row.by_label, columns, "Recall by label", "labels")


def lengths_table(scores: Sequence[ScoreRow]) -> Table:
    columns, title = ("words", "sentences", "f1"), "F1 by sentence length in words"
    return _breakdown(scores, lambda row: row.by_length, columns, title, "lengths")


def _breakdown(
    scores: Sequence[ScoreRow],
    parts: Callable[[ScoreRow], Sequence[Subscore]],
    columns: tuple[str, str, str],
    title: str,
    plural: str,
) -> Table:
    """Return a table by label or by length. `columns` head a part's name, count and score.

    People are shown the main systems and one baseline, under the last protocol.
    """
    name, count, measure = columns
    last = [row.protocol for row in scores if row.system == scores[0].system][-1]
    lines, shown, frequent = [], [], set()
    for row in without_twins(scores):
        own = [
            names(row)
            | {name: part.name, count: part.count}
            | with_intervals(**{measure: part.score})
            | conditions(row)
            for part in parts(row)
        ]
        lines += own
        wanted = row.method == "rbranch" if row.is_baseline else not row.blind
        if wanted and row.system.role == "main" and row.protocol == last:
            shown += [line | titles(row) for line in own]
            frequent |= {line[name] for line in own[:SHOWN_PARTS]}
    shown = [line for line in shown if line[name] in frequent]
    headings = [*KEYS, "method", *columns, f"{measure}_low", f"{measure}_high", *CONDITIONS]
    more = f"The TSV file has intervals, and all protocols, baselines and {plural}."
    return Table(
        frame_of(lines, headings),
        f"{title}, from all heads.",
        pivot(pd.DataFrame(shown), ["language", "system", "method"], name, f"{{{measure}:.1f}}"),
        3,
        _setting_note([row for row in _trained(scores) if row.protocol == last]),
        more,
    )
