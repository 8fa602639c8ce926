"""The tables over a translator's variants: its seeds, and its snapshots."""

from collections.abc import Iterator, Sequence
from math import nan
from statistics import fmean

import pandas as pd

from balustrade.report.tables.fair import INTERVALS, KEYS, entries
from balustrade.report.tables.formats import (
    Record,
    Table,
    bounds,
    grouped,
    interval_format,
    measures,
    spread,
)


def seeds_tables(scores: Sequence[Record]) -> Iterator[Table]:
    each = pd.DataFrame(
        names | {"system": score["family"], "f1": 100 * score["f1"]}
        for names, score in entries(scores)
        if score["role"] in ("main", "seed") and "versus" in score and not score["control"]
    )
    groups = each.groupby([*KEYS, "method"], sort=False)["f1"]
    frame = groups.agg(seeds="count", f1_mean="mean", f1_sd="std", f1_min="min", f1_max="max")
    frame = frame[frame["seeds"] > 1].reset_index()
    shown = spread(frame, KEYS, "method", "{f1_mean:.1f} ({f1_sd:.1f})")
    note = f"The mean of {frame['seeds'].max()} seeds, and their standard deviation in parentheses."
    yield Table("seeds", frame, "F1 from all heads, over training seeds.", shown, 3, note)


def learning_frame(
    scores: Sequence[Record], heads: Sequence[Record], bleu: Sequence[Record]
) -> pd.DataFrame:
    """Each translator's scores after each share of its training. It starts as `rand.init`."""
    bleus = {record["system"]: record for record in bleu}
    described = {(record["language"], record["system"]): record for record in heads}
    trained = {
        (r["language"], r["family"]): r["untrained"] for r in scores if r["role"] == "snapshot"
    }
    rows = []
    for (language, family), untrained in trained.items():
        for names, score in entries(
            [record for record in scores if record["language"] == language]
        ):
            system, start = names["system"], names["system"] == untrained
            own = system in (family, f"{family}.at{score['percent']}")
            if (start or own) and "versus" in score and not score["control"]:
                row = names | {"system": family, "percent": 0 if start else score["percent"]}
                row |= measures(score, "f1") | {"baseline_f1": 100 * score["versus"]["f1"]}
                row |= _stage(bleus.get(system), described.get((language, system)))
                rows.append(row | {"signature": score["signature"]})
    return pd.DataFrame(rows)


def _stage(bleu: Record | None, described: Record | None) -> dict[str, float]:
    """How well one snapshot translates, and its heads' patterns."""
    row = {"bleu": bleu["bleu"] if bleu else nan}
    if described:
        overall, intervals = described["overall"], described["overall"]["intervals"]
        row |= {name: 100 * overall[name] for name in ("balustrade", "peakedness")}
        row["balustrade_heads"] = 100 * fmean(
            h["class"] == "balustrade" for h in described["heads"]
        )
        row |= measures(overall, "balustrade", "peakedness", "balustrade_hardened")
        row["baluster_length"] = overall.get("baluster_length", nan)
        row |= bounds("baluster_length", intervals.get("baluster_length", (nan, nan)), 1)
    return row | bounds("bleu", bleu["bleu_interval"] if bleu else (nan, nan), 1)


def learning_tables(
    scores: Sequence[Record], heads: Sequence[Record], bleu: Sequence[Record]
) -> Iterator[Table]:
    frame = learning_frame(scores, heads, bleu)
    stages = {"% trained": "{percent}", "BLEU": "{bleu:.1f}"}
    if "balustrade" in frame:
        stages["% of rows in balusters"] = interval_format("balustrade")
    rows = frame.to_dict("records")
    text = frame.assign(
        **{
            title: [form.format_map(row).replace("nan", "n/a") for row in rows]
            for title, form in stages.items()
        }
    )
    ordered = grouped(grouped(text, "system"), "protocol")
    shown = spread(ordered, ["protocol", "system", *stages], "method", interval_format("f1"))
    yield Table("learning", frame, "F1 from all heads, as training goes on.", shown, 2, INTERVALS)
