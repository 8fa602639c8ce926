"""The table of the verdicts, and that of the claims that they rest on."""

from collections.abc import Sequence
from math import nan

import pandas as pd

from balustrade.reporting.names import method_title, reader_title
from balustrade.reporting.tables.columns import (
    INTERVALS,
    MISSING,
    STAR,
    Line,
    conditions,
    contest_columns,
    interval_format,
    protocols_note,
    references_note,
    with_intervals,
)
from balustrade.reporting.tables.formats import Table
from balustrade.results.answers import Answer, answers
from balustrade.results.rows import ParserRow, ScoreRow


def verdicts_table(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> Table:
    found = answers(scores, fitted)
    lines = [_verdict_line(answer) for answer in found]
    columns = {
        "probe": "{score:.1f}",
        "baseline": "{baseline:.1f}",
        "untrained": "{untrained:.1f}",
        "distance": "{distance:.1f}",
        "context-free": "{context_free:.1f}",
        "lead": interval_format("margin"),
        "ceiling": "{ceiling:.1f}",
    }
    shown = [
        {"system": reader_title(answer.system), "verdict": answer.verdict}
        | {title: form.format_map(line).replace("nan", "n/a") for title, form in columns.items()}
        for answer, line in zip(found, lines, strict=True)
    ]
    note = (
        "The score is F1, or UAS where the reference has arcs. Each rival has a probe of its own, "
        f"and the lead is over the strongest. {INTERVALS} "
        f"{protocols_note(each.measured.protocol for each in found)} {references_note(scores)}"
    )
    title = "Each model's verdict: a probe on its attention, against the rivals."
    return Table(pd.DataFrame(lines), title, pd.DataFrame(shown), 2, note)


def _verdict_line(answer: Answer) -> Line:
    system, probe, summary = answer.system, answer.probe, answer.summary()
    line: Line = {"language": system.language, "system": system.name, "role": system.role}
    line |= {"protocol": summary["protocol"], "verdict": answer.verdict}
    line |= with_intervals(score=probe.score if probe else MISSING)
    for name, score in (summary["rivals"] | {"ceiling": summary["ceiling"]}).items():
        line[name.replace("-", "_")] = nan if score is None else 100 * score
    line["rival"] = summary["rival"]
    line |= with_intervals(margin=probe.contest.strongest().margin if probe else MISSING)
    return line | {"sentences": answer.measured.sentences} | conditions(answer.measured)


def answers_table(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> Table:
    lines: list[Line] = []
    shown = []
    main = (answer for answer in answers(scores, fitted) if answer.system.role == "main")
    claims = [claim for answer in main for claim in answer.claims]
    for claim in claims:
        row, contest, rival = claim.row, claim.contest, claim.contest.strongest()
        line: Line = {"language": row.system.language, "system": row.system.name}
        line |= {"protocol": row.protocol.name, "reading": claim.reading, "trees": claim.trees}
        line |= with_intervals(score=claim.score) | {"ceiling": 100 * row.ceiling}
        line |= contest_columns(contest) | {"sentences": contest.sentences} | conditions(row)
        lines.append(line)
        shown.append(
            {
                "system": reader_title(row.system),
                "protocol": row.protocol.name,
                "reading": claim.reading,
                "strongest rival": f"{method_title(rival.name)} {100 * rival.score:.1f}",
                "score": interval_format("score").format_map(line),
                "margin": ("*" if contest.wins and not row.blind else "")
                + interval_format("margin").format_map(line),
                "ceiling": f"{100 * row.ceiling:.1f}",
            }
        )
    note = (
        f"The score is F1, or UAS for dependencies. {INTERVALS} {STAR} "
        f"{protocols_note(claim.row.protocol for claim in claims)} {references_note(scores)}"
    )
    title = "Each reading of the attention, against its strongest rival."
    return Table(pd.DataFrame(lines), title, pd.DataFrame(shown), 4, note)
