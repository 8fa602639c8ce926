"""Each head's patterns and class, and the classes' shares."""

from collections.abc import Iterator, Sequence

import pandas as pd

from balustrade.report import published
from balustrade.report.tables.formats import Record, Table, bounds, cells
from balustrade.scoring.patterns import CLASSES

NOT_SHARES = ("head", "layer", "class", "shift", "baluster_length")
SHOWN_HEADS = 3


def heads_tables(heads: Sequence[Record]) -> Iterator[Table]:
    frame = pd.DataFrame(
        {
            **{key: record[key] for key in ("language", "system")},
            **{
                key: value if key in NOT_SHARES else 100 * value
                for key, value in head.items()
                if key != "f1_interval"
            },
            "role": record["role"],
            **bounds("f1", head["f1_interval"]),
        }
        for record in heads
        for head in record["heads"]
    )
    main = frame[frame["role"] == "main"]
    ranks = main.groupby(["language", "system"])["f1"].rank(method="first", ascending=False)
    columns = {name: (name, "{}") for name in ("language", "system", "head", "class")}
    columns |= {name: (name, "{:.0f}%") for name in ("balustrade", "peakedness", "consistency")}
    shown = cells(main[ranks <= SHOWN_HEADS], columns | {"f1": ("own F1", "{:.1f}%")})
    note = (
        "By the paper's method and protocol. The TSV file has every head, every pattern's score, "
        "and the interval of each F1."
    )
    yield Table("heads", frame, "Each system's best single heads.", shown, 4, note)
    yield _classes(frame)


def _classes(heads: pd.DataFrame) -> Table:
    rows = []
    for (language, system), own in heads.groupby(["language", "system"], sort=False):
        for layer, part in [*own.groupby("layer"), ("all", own)]:
            names = {"language": language, "system": system, "layer": str(layer)}
            rows.append(names | _shares(part) | {"role": own["role"].iloc[0]})
    frame = pd.DataFrame(rows)
    by_system = (frame["role"] == "main") | (frame["role"] == "untrained") & (
        frame["layer"] == "all"
    )
    columns = {name: (name, "{}") for name in ("language", "system", "layer")}
    shown = cells(frame[by_system], columns | {name: (name, "{:.0f}%") for name in CLASSES})
    theirs = {"language": "", "system": "the paper", "layer": "all", **published.CLASS_SHARES}
    shown = pd.concat([shown, pd.DataFrame([theirs])]).fillna("")
    note = (
        "The paper's shares are its authors' estimates by eye. Their balustrades include the heads "
        "that attend to the sentence's end, which have a class of their own here."
    )
    return Table("classes", frame, "The share of heads in each class, by layer.", shown, 3, note)


def _shares(heads: pd.DataFrame) -> dict[str, float]:
    return {name: 100 * float((heads["class"] == name).mean()) for name in CLASSES}
