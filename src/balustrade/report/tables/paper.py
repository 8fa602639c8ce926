"""The paper's four tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import nan

import pandas as pd

from balustrade.report.tables.formats import (
    Record,
    Table,
    bounds,
    cells,
    measures,
    name_references,
)

SCORES = ["precision", "recall", "f1"]
UNTESTED = {"difference": nan, "interval": (nan, nan)}


def bleu_tables(systems: Sequence[Record]) -> Iterator[Table]:
    frame = pd.DataFrame(
        {key: record[key] for key in ("system", "bleu", "signature", "copy_bleu")}
        | bounds("bleu", record["bleu_interval"], 1)
        for record in systems
    )
    columns = {
        "system": ("system", "{}"),
        "bleu": ("BLEU", "{:.1f}"),
        "copy_bleu": ("copying the source", "{:.1f}"),
    }
    note = f"Greedy decoding. sacreBLEU signature: {', '.join(frame['signature'].unique())}"
    yield Table(
        "bleu", frame, "Table 1: BLEU on the evaluation set.", cells(frame, columns), 1, note
    )


def trees_tables(scores: Sequence[Record], references: Sequence[Record]) -> Iterator[Table]:
    about = {record["language"]: record for record in references}
    frame = pd.DataFrame(
        {
            "language": language,
            "system": system,
            "method": score["method"],
            "protocol": "paper",
            **{name: 100 * score[name] for name in SCORES},
            "sentences": score["sentences"],
            "skipped": sum(about[language]["skipped"].values()),
            "reference": about[language]["name"],
            "reference_kind": about[language]["kind"],
            **measures(score, *SCORES),
            "signature": score["signature"],
        }
        for language, system, score in _rows(scores)
    )
    columns = {
        "language": ("language", "{}"),
        "system": ("system", "{}"),
        "precision": ("precision", "{:.1f}%"),
        "recall": ("recall", "{:.1f}%"),
        "f1": ("F1", "{:.1f}%"),
    }
    title = "Table 2: Trees from all heads, and baselines, against the reference trees."
    yield Table("trees", frame, title, cells(frame, columns), 2, name_references(references))


def _rows(systems: Sequence[Record]) -> Iterator[tuple[str, str, Record]]:
    """The baselines depend on the subwords, so each untrained model brings its own."""
    for record in systems:
        language, system = record["language"], record["system"]
        scores = [s for s in record["scores"] if s["protocol"] == "paper" and not s.get("control")]
        by_name = {score.get("baseline", score["method"]): score for score in scores}
        owner = "" if record["family"] == system else f"{record['family']}."
        for baseline in ("rbal", "lbal") if record["role"] == "untrained" else ():
            yield language, owner + baseline, by_name[baseline]
        yield language, system, by_name["balusters"]


def selection_tables(selections: Sequence[Record], references: Sequence[Record]) -> Iterator[Table]:
    sources = name_references(references)
    yield _gains(selections, sources)
    yield _layers(selections, sources)


def _gains(selections: Sequence[Record], sources: str) -> Table:
    def row(record: Record) -> dict[str, object]:
        tests = {f"{name}_gain": record["overall"][f"{name}_gain"] for name in SCORES}
        tests["heldout_f1_gain"] = record["heldout"]["f1_gain"] if record["heldout"] else UNTESTED

        def intervals(*names: str) -> dict[str, float]:
            parts = (bounds(name, tests[name]["interval"]) for name in names)
            return {key: value for part in parts for key, value in part.items()}

        return {
            "system": record["system"],
            "direction": record["direction"],
            "heads": ",".join(record["heads"]),
            **{name: 100 * test["difference"] for name, test in tests.items()},
            "head_count": len(record["heads"]),
            "sentences": record["overall"]["selected"]["sentences"],
            "selected_on": record["selected_on"]["selected"]["sentences"],
            "language": record["language"],
            **intervals("f1_gain", "heldout_f1_gain"),
            "signature": (record["heldout"] or record["selected_on"])["selected"]["signature"],
            **intervals("precision_gain", "recall_gain"),
        }

    frame = pd.DataFrame(map(row, selections))
    columns = {
        "system": ("system", "{}"),
        "direction": ("search", "{}"),
        "head_count": ("heads", "{}"),
        "precision_gain": ("precision", "{:+.2f}"),
        "recall_gain": ("recall", "{:+.2f}"),
        "f1_gain": ("F1", "{:+.2f}"),
        "heldout_f1_gain": ("held-out F1", "{:+.2f}"),
    }
    named = frame.sort_values("direction", kind="stable")
    named["direction"] = named["direction"].map({"add": "addition", "remove": "ablation"})
    if frame.duplicated(["system", "direction"]).any():  # a model that reads several languages
        named["system"] = named["language"] + " " + named["system"]
    objective = selections[0]["objective"].replace("f1", "F1")
    note = (
        f"Heads were chosen by {objective} on each language's first {frame['selected_on'].max()} "
        "sentences. As in the paper, the gains count those too; held-out F1 counts only the "
        "others. "
    )
    title = "Table 3: Gains of the selected heads over Table 2, in percentage points."
    return Table("selection", frame, title, cells(named, columns), 2, note + sources)


def _layers(selections: Sequence[Record], sources: str) -> Table:
    shares = []
    for record in selections:
        if record["direction"] == "add":
            counts = Counter(int(head[1:].partition("H")[0]) for head in record["heads"])
            layers = range(1, record["layers"] + 1)
            shares.append({layer: 100 * counts[layer] / counts.total() for layer in layers})
    means = pd.DataFrame(shares).fillna(0).mean()
    shown = pd.DataFrame([{"layer": "share", **{str(k): f"{v:.0f}%" for k, v in means.items()}}])
    title = "Table 4: Each layer's share of the heads that addition chose, averaged over systems."
    return Table(
        "layers", means.rename_axis("layer").reset_index(name="share"), title, shown, 1, sources
    )
