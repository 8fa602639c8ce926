"""The list of the report's tables, in its order. To add a table, add a line."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from balustrade.config.keys import Config
from balustrade.config.systems import fitted_protocols, has_series, pretrained_models
from balustrade.jobs.result_rows import ResultKind
from balustrade.reporting import (
    answers,
    cuts,
    fitted,
    layers,
    masking,
    overview,
    paper,
    series,
    sweep,
)
from balustrade.reporting import differences as changes
from balustrade.reporting import methods as comparisons
from balustrade.reporting.tables import Table


@dataclass(frozen=True)
class TablePlan:
    make: Callable[..., Table]
    inputs: list[ResultKind]
    """The rows that `make` takes."""
    wanted: Callable[[Config], bool] = lambda config: True


def _has_translators(config: Config) -> bool:
    return config.translators


def _has_full_dumps(config: Config) -> bool:
    return not config.extraction.hardened


def _has_seeds(config: Config) -> bool:
    return config.translators and bool(config.extra_seeds)


def _has_snapshots(config: Config) -> bool:
    return config.translators and bool(config.snapshots)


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


TABLES = {
    "verdicts": TablePlan(answers.verdicts_table, ["scores", "fitted"]),
    "probe_layers": TablePlan(answers.probe_layers_table, ["probes"], _has_fitting),
    "constructions": TablePlan(answers.constructions_table, ["fitted", "probes"], _has_fitting),
    "cuts": TablePlan(cuts.cuts_table, ["cuts"], lambda config: bool(config.masking.cuts)),
    "series": TablePlan(series.series_table, ["fitted", "probes", "steps"], has_series),
    "answers": TablePlan(answers.answers_table, ["scores", "fitted"]),
    "bleu": TablePlan(paper.bleu_table, ["bleu"], _has_translators),
    "trees": TablePlan(paper.trees_table, ["paper_scores"], _has_searches),
    "selection": TablePlan(paper.selection_table, ["selections"], _has_searches),
    "layers": TablePlan(paper.layers_table, ["selections"], _has_searches),
    "parsers": TablePlan(fitted.parsers_table, ["fitted"], _has_fitting),
    "weights": TablePlan(fitted.weights_table, ["fitted"], _has_fitting),
    "transfer": TablePlan(fitted.transfer_table, ["carried"], _has_transfer),
    "relations": TablePlan(fitted.relations_table, ["arcs"], _has_fitting),
    "arc_heads": TablePlan(fitted.arc_heads_table, ["arcs"], _has_fitting),
    "sweep": TablePlan(sweep.sweep_table, ["variants"], lambda config: config.has_sweep),
    "scores": TablePlan(comparisons.scores_table, ["scores"]),
    "heldout": TablePlan(comparisons.heldout_table, ["heldout"], _has_searches),
    "chosen_heads": TablePlan(layers.chosen_heads_table, ["heldout"], _has_searches),
    "controls": TablePlan(comparisons.controls_table, ["scores"]),
    "branching": TablePlan(comparisons.branching_table, ["scores"]),
    "labels": TablePlan(comparisons.labels_table, ["scores"]),
    "lengths": TablePlan(comparisons.lengths_table, ["scores"]),
    "heads": TablePlan(layers.heads_table, ["heads"], _has_full_dumps),
    "layer_scores": TablePlan(layers.layer_scores_table, ["heads", "heldout"], _has_full_dumps),
    "classes": TablePlan(layers.classes_table, ["heads"], _has_full_dumps),
    "changes": TablePlan(changes.changes_table, ["comparisons"], _has_comparisons),
    "masking": TablePlan(masking.masking_table, ["trials"], _has_masking),
    "seeds": TablePlan(overview.seeds_table, ["scores"], _has_seeds),
    "learning": TablePlan(
        overview.learning_table, ["scores", "heads", "snapshot_bleu"], _has_snapshots
    ),
}


def wanted_tables(config: Config) -> list[str]:
    return [name for name, table in TABLES.items() if table.wanted(config)]


def write_tables(
    folder: Path, names: Collection[str], rows: Callable[[ResultKind], Sequence[object]]
) -> None:
    """Write the named tables, and delete those that an earlier config asked for."""
    for name, table in TABLES.items():
        if name in names:
            table.make(*map(rows, table.inputs)).write(folder, name)
        else:
            for suffix in "tsv", "md", "tex":
                (folder / f"{name}.{suffix}").unlink(missing_ok=True)
