"""Reads the rows that the tables, the figures and the summary are made from."""

from collections.abc import Mapping
from typing import Any

from balustrade.corpus.subwords import Subwords
from balustrade.reporting.reproduction import Translators
from balustrade.reporting.summary import Outcome
from balustrade.study.answers import findings
from balustrade.study.differences import ComparisonRow
from balustrade.study.records import read_records
from balustrade.study.rows import (
    ArcHeadsRow,
    BleuRow,
    HeadsRow,
    ParserRow,
    ProbeRow,
    ScoreRow,
    SelectionRow,
    Variant,
)
from balustrade.study.series import StepRow, all_series
from balustrade.study.trials import CutRow, TrialRow, cuts_by_system
from balustrade.support.files import read_json

# The files of each variant of a sweep, by its name: `scores`, `heldout` and `bleu`.
SweepFiles = Mapping[str, Mapping[str, list[str]]]

_ROW_TYPES: dict[str, type] = {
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


class Results:
    """A study's files, by the kind of row that they hold. Each kind is read at most once."""

    def __init__(self, files: Mapping[str, Any], sweep: SweepFiles | None = None) -> None:
        self._files, self._sweep = dict(files.items()), sweep or {}
        self._read: dict[str, list[Any]] = {}

    def rows(self, kind: str) -> list[Any]:
        """Return the rows of one kind. The kind `variants` has one for each variant of a sweep."""
        if kind == "variants":
            variants = {name: Results(files) for name, files in self._sweep.items()}
            kinds = "scores", "heldout", "bleu"
            return [Variant(name, *map(each.rows, kinds)) for name, each in variants.items()]
        if kind not in self._read:
            self._read[kind] = read_records(_ROW_TYPES[kind], *self._files[kind])
        return self._read[kind]

    def outcome(self, checkpoints: dict[str, str], sizes: tuple[int, int, float] | None) -> Outcome:
        """Return what the summary and the report put into words.

        `checkpoints` names the last step of each series. `sizes` are the translators' layers,
        width and epochs, and with them the files must include `subwords` and `split`.
        """
        fitted, probes = self.rows("fitted"), self.rows("probes")
        return Outcome(
            findings(self.rows("scores"), fitted, probes),
            list(all_series(fitted, probes, self.rows("steps"))),
            cuts_by_system(self.rows("cuts")),
            self._translators(*sizes) if sizes else None,
            checkpoints,
        )

    def _translators(self, layers: int, width: int, epochs: float) -> Translators:
        subwords = len(Subwords.load(self._files["subwords"]))
        bleu = {row.system: row.bleu.score.value for row in self.rows("bleu")}
        pairs = read_json(self._files["split"])["train"]
        selections, heads = self.rows("selections"), self.rows("heads")
        return Translators(layers, width, subwords, epochs, pairs, bleu, selections, heads)
