"""The paper's four tables, as data frames. Scores are in percent.

Each function takes the JSON records that the workflow's stages wrote.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

Record = Mapping[str, Any]

SCORES = ["precision", "recall", "f1"]


def bleu_table(systems: Sequence[Record]) -> pd.DataFrame:
    """Table 1."""
    return pd.DataFrame(map(dict, systems), columns=["system", "bleu", "signature", "copy_bleu"])


def trees_table(scores: Sequence[Record], references: Sequence[Record]) -> pd.DataFrame:
    """Table 2, from each system's scores and each language's reference."""
    about = {record["language"]: record for record in references}
    return pd.DataFrame(
        {
            **{name: record[name] for name in ("language", "system", "method")},
            "protocol": "paper",
            **{name: 100 * record[name] for name in SCORES},
            "sentences": record["sentences"],
            "skipped": sum(about[record["language"]]["skipped"].values()),
            "reference": about[record["language"]]["name"],
            "reference_kind": about[record["language"]]["kind"],
        }
        for record in scores
    )


def selection_table(selections: Sequence[Record]) -> pd.DataFrame:
    """Table 3: gains over using all heads."""

    def gain(record: Record, part: str, name: str) -> float:
        if record[part] is None:
            return float("nan")
        return float(100 * (record[part]["selected"][name] - record[part]["all_heads"][name]))

    return pd.DataFrame(
        {
            "system": record["system"],
            "direction": record["direction"],
            "heads": ",".join(record["heads"]),
            **{f"{name}_gain": gain(record, "overall", name) for name in SCORES},
            "heldout_f1_gain": gain(record, "heldout", "f1"),
            "head_count": len(record["heads"]),
            "sentences": record["overall"]["selected"]["sentences"],
            "selected_on": record["selected_on"]["selected"]["sentences"],
        }
        for record in selections
    )


def layers_table(selections: Sequence[Record]) -> pd.DataFrame:
    """Table 4: the mean, over systems, of each layer's share of the heads that addition chose."""
    shares = []
    for record in selections:
        if record["direction"] == "add":
            counts = Counter(int(head[1:].partition("H")[0]) for head in record["heads"])
            layers = range(1, record["layers"] + 1)
            shares.append({layer: 100 * counts[layer] / counts.total() for layer in layers})
    return pd.DataFrame(shares).fillna(0).mean().rename_axis("layer").reset_index(name="share")
