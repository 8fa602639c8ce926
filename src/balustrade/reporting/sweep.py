"""The table and the figure that compare the variants of a sweep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan

import pandas as pd
from matplotlib.figure import Figure

from balustrade.reporting.canvas import BLUE, GREY, PANEL, Captioned, inches, titled
from balustrade.reporting.columns import STAR, protocols_note
from balustrade.reporting.methods import score_line, starred_f1, strongest_baseline, without_twins
from balustrade.reporting.names import THEIR_METHOD, reader_title, system_title
from balustrade.reporting.tables import Line, Table
from balustrade.study.leads import MethodLeads
from balustrade.study.rows import ScoreRow, Variant


@dataclass(frozen=True)
class Comparison:
    """One main system of one variant under one protocol, with the paper's method."""

    variant: str
    trained: ScoreRow
    untrained: ScoreRow
    selected: ScoreRow | None
    leads: tuple[MethodLeads, MethodLeads]
    """The tests against the rivals: with all heads, and with the selected ones."""


def comparisons(variants: Sequence[Variant]) -> list[Comparison]:
    """Return the comparisons protocol by protocol, with each system's variants together."""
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
    leads = MethodLeads(variant.scores), MethodLeads(variant.heldout)
    for (language, name, protocol), row in everything.items():
        if row.system.role == "main":
            twin = everything[language, row.system.untrained, protocol]
            chosen = selected.get((language, name, protocol))
            yield Comparison(variant.name, row, twin, chosen, leads)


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
        "all heads": starred_f1(row, each.leads[0]),
        "selected heads": starred_f1(each.selected, each.leads[1]) if each.selected else "n/a",
    }


CAPTION = (
    f"F1 of {THEIR_METHOD} with all heads for each variant of the sweep, with 95% intervals. "
    "Each label gives the share of words that are split, and of sentences that are from the "
    "training corpus's held-out part."
)


def sweep_figure(variants: Sequence[Variant]) -> Captioned:
    """Draw a panel for each protocol, and in it a row for each system and variant."""
    compared = comparisons(variants)
    protocols = list(dict.fromkeys(each.trained.protocol for each in compared))
    labels: dict[tuple[str, str, str], str] = {}
    for each in compared:
        labels.setdefault(_key(each), _label(each))
    size = inches(labels.values()) + 0.5 + PANEL * len(protocols), 1.2 + 0.25 * len(labels)
    figure, legend = Figure(size, layout="constrained"), {}
    panels = figure.subplots(1, len(protocols), squeeze=False, sharey=True)[0]
    for each in compared:
        row, y = each.trained, list(labels).index(_key(each))
        axes = panels[protocols.index(row.protocol)]
        axes.plot([100 * row.f1.low, 100 * row.f1.high], [y, y], color=BLUE, linewidth=1)
        (legend["trained"],) = axes.plot(100 * row.f1.value, y, "o", color=BLUE, markersize=4)
        (legend["untrained"],) = axes.plot(
            100 * each.untrained.f1.value, y, "o", color=GREY, markersize=4, fillstyle="none"
        )
        if row.test:
            (legend["strongest baseline"],) = axes.plot(
                100 * row.test.baseline_score, y, "|", color="black", markersize=10
            )
        axes.set(title=row.protocol.name, xlabel="F1 (%)")
    panels[0].set_yticks(range(len(labels)), labels.values())
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=3)
    return "sweep", titled(figure, f"{THEIR_METHOD}, with all heads"), CAPTION


def _key(each: Comparison) -> tuple[str, str, str]:
    return each.trained.system.language, each.trained.system.name, each.variant


def _label(each: Comparison) -> str:
    row, system = each.trained, reader_title(each.trained.system)
    if row.in_corpus is None:
        return f"{system}, {each.variant} ({row.split_words:.1%} split)"
    shares = f"{row.split_words:.1%} split, {row.in_corpus:.0%} in corpus"
    return f"{system}, {each.variant} ({shares})"
