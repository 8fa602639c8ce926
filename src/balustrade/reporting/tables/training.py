"""The tables over a translator's training: its seeds, and its snapshots."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import pandas as pd

from balustrade.reporting.names import translator_title
from balustrade.reporting.tables.columns import (
    CONDITIONS,
    INTERVALS,
    KEYS,
    MISSING,
    Line,
    bounds,
    conditions,
    interval_format,
    names,
    protocols_note,
    references_note,
    with_intervals,
)
from balustrade.reporting.tables.formats import Table, grouped, spread
from balustrade.results.rows import BleuRow, HeadsRow, ScoreRow


def seeds_table(scores: Sequence[ScoreRow]) -> Table:
    rows = [row for row in scores if row.system.role in ("main", "seed") and row.reads_the_model]
    rows = [row for row in rows if not row.system.pretrained]
    each = pd.DataFrame(
        names(row) | {"system": row.system.family, "f1": 100 * row.f1.value} | conditions(row)
        for row in rows
    )
    groups = each.groupby([*KEYS, "method"], sort=False)
    frame = groups["f1"].agg(seeds="count", f1_mean="mean", f1_sd="std", f1_min="min", f1_max="max")
    frame = frame.join(groups[CONDITIONS].first()).reset_index()
    blind = {(row.system.family, row.protocol.name, row.method) for row in rows if row.blind}
    visible = ~frame.set_index(["system", "protocol", "method"]).index.isin(blind)
    shown = spread(_titled(frame[visible]), KEYS, "method", "{f1_mean:.1f} ({f1_sd:.1f})")
    note = (
        f"The mean of {frame['seeds'].max()} seeds, and their standard deviation in parentheses. "
        f"{protocols_note(row.protocol for row in rows)} {references_note(rows)}"
    )
    return Table(frame, "F1 from all heads, over training seeds.", shown, 3, note)


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(system=frame["system"].map(translator_title))


def learning_steps(scores: Sequence[ScoreRow]) -> Iterator[tuple[str, int, ScoreRow]]:
    """Yield each translator's scores with its name and its percentage of training, from 0 on."""
    snapshots = (row.system for row in scores if row.system.role == "snapshot")
    twins = {(system.language, system.family): system.untrained for system in snapshots}
    for (language, family), twin in twins.items():
        for row in scores:
            system = row.system
            if system.language != language or not row.reads_the_model:
                continue
            if system.name == twin:
                yield family, 0, row
            elif system.name in (family, f"{family}.at{system.percent}"):  # not another seed
                yield family, system.percent, row


def learning_frame(
    steps: Sequence[tuple[str, int, ScoreRow]], heads: Sequence[HeadsRow], bleu: Sequence[BleuRow]
) -> pd.DataFrame:
    """Return the `learning_steps` with each one's BLEU and patterns, where those are known."""
    bleus = {row.system: row.bleu.score for row in bleu}
    patterns = {row.system: row for row in heads}
    lines = []
    for family, percent, row in steps:
        own_bleu = bleus.get(row.system.name, MISSING)
        line = names(row) | {"system": family, "percent": percent} | with_intervals(f1=row.f1)
        line |= {"baseline_f1": row.test and 100 * row.test.baseline_score, "bleu": own_bleu.value}
        if row.system in patterns:
            line |= _patterns(patterns[row.system])
        line |= bounds("bleu", own_bleu, scale=1)
        lines.append(line | {"signature": row.signature} | conditions(row))
    return pd.DataFrame(lines)


def _patterns(row: HeadsRow) -> Line:
    overall = row.overall
    length = overall.baluster_length or MISSING
    return {
        "balustrade": 100 * overall.balustrade.value,
        "peakedness": 100 * overall.peakedness.value,
        "balustrade_heads": 100 * fmean(head.kind == "balustrade" for head in row.heads),
        **bounds("balustrade", overall.balustrade),
        **bounds("peakedness", overall.peakedness),
        **with_intervals(balustrade_hardened=overall.balustrade_hardened),
        "baluster_length": length.value,
        **bounds("baluster_length", length, scale=1),
    }


def learning_table(
    scores: Sequence[ScoreRow], heads: Sequence[HeadsRow], bleu: Sequence[BleuRow]
) -> Table:
    steps = list(learning_steps(scores))
    frame = learning_frame(steps, heads, bleu)
    stages = {"% trained": "{percent}", "BLEU": "{bleu:.1f}"}
    if heads:
        stages["% of rows in balusters"] = interval_format("balustrade")
    text, lines = _titled(frame), frame.to_dict("records")
    for title, form in stages.items():
        text[title] = [form.format_map(line).replace("nan", "n/a") for line in lines]
    ordered = grouped(grouped(text, "system"), "protocol")
    ordered = ordered[[not steps[place][2].blind for place in ordered.index]]
    shown = spread(ordered, ["protocol", "system", *stages], "method", interval_format("f1"))
    rows = [row for _, _, row in steps]
    note = f"{INTERVALS} {protocols_note(row.protocol for row in rows)} {references_note(rows)}"
    return Table(frame, "F1 from all heads, as training goes on.", shown, 2, note)
