"""The tables that say how far a score can be trusted: other protocols, baselines and controls."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from balustrade.report.tables.formats import (
    Record,
    Table,
    grouped,
    interval_format,
    measures,
    name_references,
    spread,
    with_interval,
)

KEYS = ["language", "system", "protocol"]
INTERVALS = "Brackets hold 95% bootstrap intervals over sentences."
MARK = "A star marks a score above the strongest baseline in a paired test (p < 0.05)."
SHOWN_LABELS = 6


def entries(systems: Sequence[Record]) -> Iterator[tuple[dict[str, Any], Record]]:
    """Each score, with the columns that name it. A baseline's name stands for its method."""
    for record in systems:
        for score in record["scores"]:
            names = {key: record[key] for key in ("language", "system")}
            names |= {
                "protocol": score["protocol"],
                "method": score.get("baseline", score["method"]),
            }
            about = {key: record[key] for key in ("role", "family", "untrained", "percent")}
            yield names, {**about, "control": None, **score}


def scores_frame(systems: Sequence[Record]) -> pd.DataFrame:
    rows = []
    for names, score in entries(systems):
        row = {**names, "control": score["control"] or "none", "role": score["role"]}
        row |= measures(score, "f1", "precision", "recall", "corpus_f1")
        if test := score.get("versus"):
            row |= {"baseline": test["baseline"], "baseline_f1": 100 * test["f1"]}
            row |= with_interval("difference", test["difference"], test["interval"])
            row |= {"p_value": test["p_value"], "beats": ",".join(test["beats"])}
        if "heads" in score:
            row |= {"heads": ",".join(score["heads"]), "head_count": len(score["heads"])}
            row |= {key: score[key] for key in ("objective", "selected_on")}
        rows.append(row | {key: score[key] for key in ("sentences", "signature")})
    return (
        pd.DataFrame(rows) if rows else pd.DataFrame(columns=[*KEYS, "method", "control", "role"])
    )


def _beside_baselines(frame: pd.DataFrame, more: str = "") -> pd.DataFrame:
    if frame.empty:
        return frame
    shown = frame[frame["role"].isin(["main", "untrained"]) & (frame["control"] == "none")]
    shown = shown.dropna(subset="baseline")
    pairs = zip(shown["baseline"], shown["beats"], strict=True)
    shown = shown.assign(
        star=["*" * (strongest in beats.split(",")) for strongest, beats in pairs],
        **{"strongest baseline": shown["baseline"] + shown["baseline_f1"].map(" {:.1f}".format)},
    )
    text = "{star}" + interval_format("f1") + more
    ordered = grouped(shown, "protocol")
    return spread(ordered, ["protocol", "language", "system", "strongest baseline"], "method", text)


def fair_tables(scores: Sequence[Record], references: Sequence[Record]) -> Iterator[Table]:
    frame, sources = scores_frame(scores), name_references(references)
    title = "F1 from all heads, by protocol and method."
    yield Table(
        "scores", frame, title, _beside_baselines(frame), 4, f"{INTERVALS} {MARK} {sources}"
    )
    yield _controls(scores, sources)
    yield _branching(scores, sources)
    yield from _breakdowns(scores, sources)


def heldout_tables(searches: Sequence[Record], references: Sequence[Record]) -> Iterator[Table]:
    frame = scores_frame(searches)
    title = "F1 from the heads that addition chose, on held-out sentences."
    chosen = "Every sentence took part in the selection: lower `selection.sentences`."
    if not frame.empty:
        chosen = (
            f"The reference trees of {frame['selected_on'].max()} other sentences chose the heads, "
            f"whose number is in parentheses. {INTERVALS} {MARK}"
        )
    shown = _beside_baselines(frame, " ({head_count})")
    yield Table("heldout", frame, title, shown, 4, f"{chosen} {name_references(references)}")


def _controls(systems: Sequence[Record], sources: str) -> Table:
    found = {(*names.values(), score["control"]): score for names, score in entries(systems)}
    rows = []
    for names, score in entries(systems):
        if score["role"] == "main" and "versus" in score and not score["control"]:
            language, system, *rest = names.values()
            for title, owner, control in (
                ("trained", system, None),
                ("mirrored", system, "mirrored"),
                ("untrained", score["untrained"], None),
                ("random", score["untrained"], "random"),
            ):
                if other := found.get((language, owner, *rest, control)):
                    row = names | {"attention": title} | measures(other, "f1", "right_branching")
                    rows.append(row | {"signature": other["signature"]})
    frame = pd.DataFrame(rows)
    note = (
        "Mirrored matrices are flipped on both axes, and their tree is flipped back: a method "
        f"with no lean scores the same on them. {INTERVALS} {sources}"
    )
    shown = spread(frame, [*KEYS, "method"], "attention", interval_format("f1"))
    return Table("controls", frame, "F1 from all heads, beside the controls.", shown, 4, note)


def _branching(systems: Sequence[Record], sources: str) -> Table:
    rows = {}
    for names, score in entries(systems):
        if score["role"] == "main" and "versus" in score and not score["control"]:
            for method, measure in (("reference", "reference_"), (names["method"], "")):
                measure += "right_branching"
                value = with_interval(
                    "right_branching", score[measure], score["intervals"][measure]
                )
                row = names | {"method": method}
                rows[tuple(row.values())] = row | value
    frame = pd.DataFrame(list(rows.values()))
    note = (
        "Of the phrases that are the first or the last child of another, the share that are the "
        f"last: 100 for right-branching trees, and 50 with no lean. {INTERVALS} {sources}"
    )
    shown = spread(frame, KEYS, "method", interval_format("right_branching"))
    return Table("branching", frame, "How right-branching the trees are.", shown, 3, note)


def _breakdowns(systems: Sequence[Record], sources: str) -> Iterator[Table]:
    """For people: the main systems and one baseline, under the last protocol."""
    last = systems[0]["scores"][-1]["protocol"]
    for name, key, column, measure, count, title in (
        ("labels", "recall_by_label", "label", "recall", "spans", "Recall by label"),
        ("lengths", "f1_by_length", "words", "f1", "sentences", "F1 by sentence length in words"),
    ):
        rows, shown = [], []
        for names, score in entries(systems):
            for rank, (value, part) in enumerate(score.get(key, {}).items()):
                row = names | {column: value, count: part[count]}
                rows.append(row | with_interval(measure, part[measure], part["interval"]))
                wanted = "versus" in score or names["method"] == "rbranch"
                if (
                    wanted
                    and (score["role"], names["protocol"]) == ("main", last)
                    and rank < SHOWN_LABELS
                ):
                    shown.append(rows[-1])
        columns = [*KEYS, "method", column, count, measure, f"{measure}_low", f"{measure}_high"]
        keys, text = ["language", "system", "method"], f"{{{measure}:.1f}}"
        note = f"The TSV file has intervals, and all protocols, baselines and {name}. {sources}"
        title += f", from all heads, under the protocol {last}."
        cells = spread(pd.DataFrame(shown), keys, column, text)
        yield Table(name, pd.DataFrame(rows, columns=columns), title, cells, 3, note)
