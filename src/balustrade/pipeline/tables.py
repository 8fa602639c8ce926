"""The list of the tables: which rows each one takes, and which configs have it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from balustrade.pipeline.config import Config
from balustrade.pipeline.variants import fitted_protocols, pretrained_models
from balustrade.reporting.names import SHOWN_TABLES, TABLE_KINDS
from balustrade.support.files import write_json

if TYPE_CHECKING:
    from balustrade.reporting.tables import Table

# Returns the rows of one kind, such as `scores`.
Rows = Callable[[str], Sequence[object]]


@dataclass(frozen=True)
class TablePlan:
    inputs: list[str]
    """The kinds of row that its function takes. workflow/rules/report.smk has their files."""
    wanted: Callable[[Config], bool] = lambda config: True


def _has_translators(config: Config) -> bool:
    return config.translators


def _has_full_dumps(config: Config) -> bool:
    return not config.extraction.hardened


def _has_seeds(config: Config) -> bool:
    return config.translators and bool(config.extra_seeds)


def _has_snapshots(config: Config) -> bool:
    return config.translators and bool(config.snapshots)


def _has_series(config: Config) -> bool:
    probed = config.fitting.translators and bool(fitted_protocols(config))
    return (probed and _has_snapshots(config)) or any(entry.steps for entry in config.pretrained)


def _has_comparisons(config: Config) -> bool:
    return bool(config.comparisons)


def _has_masking(config: Config) -> bool:
    return bool(config.masking.systems)


def _has_fitting(config: Config) -> bool:
    return bool(fitted_protocols(config) and (config.fitting.translators or config.pretrained))


def _has_searches(config: Config) -> bool:
    return config.translators or config.selection.pretrained


def _has_transfer(config: Config) -> bool:
    scored = {language for language, entry in config.references.items() if entry}
    polyglots = (len(scored & {*each.languages}) > 1 for each in pretrained_models(config))
    return _has_fitting(config) and any(polyglots)


# In the report's order. The function `NAME_table` in `reporting` makes the table NAME.
TABLES = {
    "verdicts": TablePlan(["scores", "fitted"]),
    "probe_layers": TablePlan(["probes"], _has_fitting),
    "constructions": TablePlan(["fitted", "probes"], _has_fitting),
    "cuts": TablePlan(["cuts"], lambda config: bool(config.masking.cuts)),
    "series": TablePlan(["fitted", "probes", "steps"], _has_series),
    "answers": TablePlan(["scores", "fitted"]),
    "bleu": TablePlan(["bleu"], _has_translators),
    "trees": TablePlan(["paper_scores"], _has_searches),
    "selection": TablePlan(["selections"], _has_searches),
    "layers": TablePlan(["selections"], _has_searches),
    "parsers": TablePlan(["fitted"], _has_fitting),
    "weights": TablePlan(["fitted"], _has_fitting),
    "transfer": TablePlan(["carried"], _has_transfer),
    "relations": TablePlan(["arcs"], _has_fitting),
    "arc_heads": TablePlan(["arcs"], _has_fitting),
    "sweep": TablePlan(["variants"], lambda config: config.has_sweep),
    "scores": TablePlan(["scores"]),
    "heldout": TablePlan(["heldout"], _has_searches),
    "chosen_heads": TablePlan(["heldout"], _has_searches),
    "controls": TablePlan(["scores"]),
    "branching": TablePlan(["scores"]),
    "labels": TablePlan(["scores"]),
    "lengths": TablePlan(["scores"]),
    "heads": TablePlan(["heads"], _has_full_dumps),
    "layer_scores": TablePlan(["heads", "heldout"], _has_full_dumps),
    "classes": TablePlan(["heads"], _has_full_dumps),
    "changes": TablePlan(["comparisons"], _has_comparisons),
    "masking": TablePlan(["trials"], _has_masking),
    "seeds": TablePlan(["scores"], _has_seeds),
    "learning": TablePlan(["scores", "heads", "snapshot_bleu"], _has_snapshots),
}


def wanted_tables(config: Config) -> list[str]:
    return [name for name, table in TABLES.items() if table.wanted(config)]


def make_table(name: str, rows: Rows) -> "Table":
    # These load matplotlib, which planning a run must do without.
    from balustrade.reporting import (
        answers,
        cuts,
        differences,
        fitted,
        layers,
        masking,
        methods,
        overview,
        paper,
        series,
        sweep,
    )

    modules = answers, cuts, differences, fitted, layers, masking, methods, overview, paper, series
    functions = {key: value for each in (*modules, sweep) for key, value in vars(each).items()}
    table: Table = functions[f"{name}_table"](*map(rows, TABLES[name].inputs))
    return table


def write_tables(folder: Path, names: Collection[str], rows: Rows) -> None:
    """Write the named tables, and delete those that an earlier config asked for."""
    shown = {}
    for name in TABLES:
        if name in names:
            table = make_table(name, rows)
            table.write(folder, name)
            shown[name] = table.shown()
        else:
            for suffix in TABLE_KINDS:
                (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    write_json(folder / SHOWN_TABLES, shown)
