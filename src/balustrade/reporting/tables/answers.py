"""The table of the verdicts, and that of the claims that they rest on."""

from collections.abc import Sequence
from math import nan

import pandas as pd

from balustrade.reporting.names import THEIR_METHOD, method_title, reader_title, rival_title
from balustrade.reporting.tables.columns import (
    INTERVALS,
    MISSING,
    STAR,
    Line,
    conditions,
    contest_columns,
    interval_format,
    measure_note,
    references_note,
    with_intervals,
)
from balustrade.reporting.tables.formats import Table
from balustrade.results.answers import PAPERS_METHOD, Answer, answers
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
    shown, judged = [], [each for each in found if each.is_judged]
    for answer, line in zip(found, lines, strict=True):
        if answer.is_judged:
            cells = {"system": reader_title(answer.system), "verdict": answer.verdict}
            cells["strongest rival"] = rival_title(str(line["rival"] or "n/a"))
            numbers = {title: form.format_map(line) for title, form in columns.items()}
            shown.append(cells | {k: "n/a" if "nan" in v else v for k, v in numbers.items()})
    rivals = dict.fromkeys(each.probe.contest.strongest().name for each in judged if each.probe)
    strongest = f", {rival_title(*rivals)}" if len(rivals) == 1 else ""
    rows = [each.measured for each in judged]
    note = (
        f"The lead is over the strongest rival{strongest}. {measure_note(rows)} {INTERVALS} "
        f"{references_note(rows)}"
    )
    title = "A probe on each model's attention, against its rivals."
    return Table(pd.DataFrame(lines), title, pd.DataFrame(shown), 3, note)


def _verdict_line(answer: Answer) -> Line:
    system, probe, summary = answer.system, answer.probe, answer.summary()
    line: Line = {"language": system.language, "system": system.name, "role": system.role}
    line |= {"protocol": summary["protocol"], "verdict": answer.verdict}
    line |= with_intervals(score=probe.score if probe else MISSING)
    for name, score in (summary["rivals"] | {"ceiling": summary["ceiling"]}).items():
        line[name.replace("-", "_")] = nan if score is None else 100 * score
    line["rival"] = summary["rival"]
    line |= with_intervals(margin=probe.contest.strongest().margin if probe else MISSING)
    line |= {"sentences": answer.measured.sentences} | conditions(answer.measured)
    return line | {"fitted_on": probe.trees if probe else 0}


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
        if row.blind:
            continue
        shown.append(
            {
                "system": reader_title(row.system),
                "protocol": row.protocol.name,
                "reading": THEIR_METHOD if claim.reading == PAPERS_METHOD else claim.reading,
                "strongest rival": f"{method_title(rival.name)} {100 * rival.score:.1f}",
                "score": interval_format("score").format_map(line),
                "margin": ("*" if contest.wins else "")
                + interval_format("margin").format_map(line),
                "ceiling": f"{100 * row.ceiling:.1f}",
                "sentences": f"{contest.sentences:,}",
            }
        )
    rows = [claim.row for claim in claims if not claim.row.blind]
    note = f"{measure_note(rows)} {STAR} {references_note(rows)}"
    title = "Each way to read trees from the attention, against its strongest rival."
    return Table(pd.DataFrame(lines), title, pd.DataFrame(shown), 4, note)
