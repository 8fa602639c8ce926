"""The table that compares the variants of a sweep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan

import pandas as pd

from balustrade.reporting.names import THEIR_METHOD, system_title
from balustrade.reporting.tables.columns import STAR, Line, protocols_note
from balustrade.reporting.tables.formats import Table
from balustrade.reporting.tables.methods import (
    score_line,
    starred_f1,
    strongest_baseline,
    without_twins,
)
from balustrade.results.rivals import MethodJudge
from balustrade.results.rows import ScoreRow, Variant


@dataclass(frozen=True)
class Comparison:
    """One main system of one variant under one protocol, with the paper's method."""

    variant: str
    trained: ScoreRow
    untrained: ScoreRow
    selected: ScoreRow | None
    judges: tuple[MethodJudge, MethodJudge]
    """For all heads, and for the selected ones."""


def comparisons(variants: Sequence[Variant]) -> list[Comparison]:
    """Return them protocol by protocol, with each system's variants together."""
    groups: dict[str, dict[tuple[str, str], list[Comparison]]] = {}
    for variant in variants:
        for each in _comparisons(variant):
            system, by_system = (
                each.trained.system,
                groups.setdefault(each.trained.protocol.name, {}),
            )
            by_system.setdefault((system.language, system.name), []).append(each)
    return [each for by_system in groups.values() for own in by_system.values() for each in own]


def _comparisons(variant: Variant) -> Iterator[Comparison]:
    def by_system(rows: Sequence[ScoreRow]) -> dict[tuple[str, str, str], ScoreRow]:
        own = (row for row in rows if row.by_the_papers_method)
        return {(row.system.language, row.system.name, row.protocol.name): row for row in own}

    everything, selected = by_system(variant.scores), by_system(variant.heldout)
    judges = MethodJudge(variant.scores), MethodJudge(variant.heldout)
    for (language, name, protocol), row in everything.items():
        if row.system.role == "main":
            twin = everything[language, row.system.untrained, protocol]
            chosen = selected.get((language, name, protocol))
            yield Comparison(variant.name, row, twin, chosen, judges)


def sweep_table(variants: Sequence[Variant]) -> Table:
    frame = pd.DataFrame(line for variant in variants for line in _lines(variant))
    shown = pd.DataFrame(map(_shown, comparisons(variants)))
    sources = dict.fromkeys(row.reference.name for each in variants for row in each.scores)
    protocols = protocols_note(row.protocol for variant in variants for row in variant.scores)
    note = (
        f"By {THEIR_METHOD}. Selected heads, whose number is in parentheses, are scored on "
        f"held-out sentences. {STAR} {protocols} Trees: {'; '.join(sources)}."
    )
    more = "The TSV file has every method and baseline, and BLEU."
    return Table(frame, "F1 for each variant of the sweep.", shown, 4, note, more)


def _lines(variant: Variant) -> Iterator[Line]:
    bleus = {row.system: row.bleu.score.value for row in variant.bleu}
    for row in without_twins([*variant.scores, *variant.heldout]):
        if row.control is None:
            line: Line = {"variant": variant.name} | score_line(row)
            yield line | {
                "selected": row.chosen is not None,
                "bleu": bleus.get(row.system.name, nan),
                "reference": row.reference.name,
            }


def _shown(each: Comparison) -> Line:
    row = each.trained
    return {
        "protocol": row.protocol.name,
        "language": row.system.language,
        "system": system_title(row.system),
        "variant": each.variant,
        "sentences": f"{row.sentences:,}",
        "words split": f"{row.split_words:.1%}",
        "from the corpus": "n/a" if row.in_corpus is None else f"{row.in_corpus:.0%}",
        "strongest baseline": strongest_baseline(row),
        "untrained": f"{100 * each.untrained.f1.value:.1f}",
        "all heads": starred_f1(row, each.judges[0]),
        "selected heads": starred_f1(each.selected, each.judges[1]) if each.selected else "n/a",
    }
