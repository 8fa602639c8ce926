"""How often `compare` finds a difference between two simulated models."""

import json
from pathlib import Path

import numpy as np

import balustrade
from balustrade.scoring.bootstrap import SIGNIFICANCE_LEVEL
from balustrade.scoring.comparison import Comparison
from benchmarks.setting import Setting, report

HEADS, KNOWING = 6, 2
# The numbers of sentences, and of trees in a draw. They give three, four and five draws.
DESIGNS = (45, 15), (32, 8), (40, 8)
STUDIES, STUDIES_WITH_A_LEAD, LEAD = 100, 5, 2.0


def simulated(folder: Path, seed: int, sentences: int, first: int, lead: float = 0) -> Comparison:
    """Compare two models in which some heads lean towards each word's governor, among noise.

    Each model has its own noise, and its own strength in each sentence and head. With no `lead`
    they are equally good.
    """
    generator = np.random.default_rng([seed, sentences])
    tokens, lines = [], []
    logits: tuple[list[np.ndarray], ...] = [], []
    for number, size in enumerate(generator.integers(5, 12, sentences).tolist()):
        order, heads = generator.permutation(size).tolist(), [0] * size
        for place in range(1, size):
            heads[order[place]] = order[generator.integers(place)] + 1
        tokens.append([f"s{number}w{word}" for word in range(size)])
        lines.append(json.dumps({"words": tokens[-1], "spans": [], "heads": heads}))
        arcs = np.eye(size)[[head - 1 if head else word for word, head in enumerate(heads)]]
        for own, strength in zip(logits, (1 + lead, 1), strict=True):
            own.append(generator.normal(size=(HEADS, size, size)))
            own[-1][:KNOWING] += generator.exponential(strength, (KNOWING, 1, 1)) * arcs
    (reference := folder / "trees.jsonl").write_text("\n".join(lines))
    # B's heads stand in two layers. Models of two shapes get no probes by layer, which saves time.
    arrays = [each[None] for each in logits[0]], [np.stack(np.split(each, 2)) for each in logits[1]]
    a, b = (balustrade.import_arrays(own, tokens, values="logits") for own in arrays)
    return balustrade.compare(a, b, reference, first=first, threads=1)


def calibration(setting: Setting) -> None:
    for sentences, first in DESIGNS:
        design = sentences, first
        equal = [simulated(setting.scratch, seed, *design) for seed in range(STUDIES)]
        apart = [
            simulated(setting.scratch, seed, *design, LEAD) for seed in range(STUDIES_WITH_A_LEAD)
        ]
        overall, true = (
            sum(each.p_value < SIGNIFICANCE_LEVEL for each in own) for own in (equal, apart)
        )
        lead = np.mean([each.difference for each in apart])
        report(
            "calibration",
            f"{len(equal[0].draws)} draws of {first}: of {STUDIES} pairs of equal models, "
            f"{overall} differ (at most 8% may); "
            f"a lead of {lead:.0%} is found in {true} of {STUDIES_WITH_A_LEAD}",
        )
