"""Reads the rows that a table, a figure or the summary is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from balustrade.corpus.subwords import Subwords
from balustrade.reporting.reproduction import Translators
from balustrade.reporting.summary import Outcome
from balustrade.study.answers import findings
from balustrade.study.differences import ComparisonRow
from balustrade.study.rows import (
    ArcHeadsRow,
    BleuRow,
    HeadsRow,
    ParserRow,
    ProbeRow,
    ScoreRow,
    SelectionRow,
    Variant,
    read_records,
)
from balustrade.study.series import StepRow, all_series
from balustrade.study.trials import CutRow, TrialRow, cuts_by_system
from balustrade.support.files import read_json

# The results that a table or a figure may ask for: one of these, or `variants`.
ResultKind = str
_ROW_TYPES: dict[ResultKind, type] = {
    "scores": ScoreRow,
    "paper_scores": ScoreRow,
    "heldout": ScoreRow,
    "selections": SelectionRow,
    "heads": HeadsRow,
    "bleu": BleuRow,
    "snapshot_bleu": BleuRow,
    "trials": TrialRow,
    "cuts": CutRow,
    "steps": StepRow,
    "comparisons": ComparisonRow,
    "fitted": ParserRow,
    "probes": ProbeRow,
    "arcs": ArcHeadsRow,
    "carried": ParserRow,
}


@dataclass(frozen=True)
class VariantFiles:
    """The files of one `Variant`."""

    name: str
    scores: Sequence[str]
    heldout: Sequence[str]
    bleu: Sequence[str]

    def paths(self) -> list[str]:
        return [*self.scores, *self.heldout, *self.bleu]

    def read(self) -> Variant:
        scores, heldout = (read_records(ScoreRow, *paths) for paths in (self.scores, self.heldout))
        return Variant(self.name, scores, heldout, read_records(BleuRow, *self.bleu))


def read_results(job: Any, kind: ResultKind) -> Sequence[object]:
    """Return the rows of one kind. `job` is the object that a script knows as `snakemake`."""
    if kind == "variants":
        return [files.read() for files in job.params.settings["variants"]]
    return read_records(_ROW_TYPES[kind], *job.input[kind])


def read_outcome(job: Any) -> Outcome:
    def rows(kind: ResultKind) -> Any:
        return read_results(job, kind)

    fitted, probes = rows("fitted"), rows("probes")
    return Outcome(
        findings(rows("scores"), fitted, probes),
        list(all_series(fitted, probes, rows("steps"))),
        cuts_by_system(rows("cuts")),
        _translators(job),
        job.params.settings["checkpoints"],
    )


def _translators(job: Any) -> Translators | None:
    if not (sizes := job.params.settings["translators"]):
        return None
    layers, width, epochs = sizes
    subwords = len(Subwords.load(job.input.subwords))
    bleu = {row.system: row.bleu.score.value for row in read_records(BleuRow, *job.input.bleu)}
    pairs = read_json(job.input.split)["train"]
    selections = read_records(SelectionRow, *job.input.selections)
    heads = read_records(HeadsRow, *job.input.heads)
    return Translators(layers, width, subwords, epochs, pairs, bleu, selections, heads)
