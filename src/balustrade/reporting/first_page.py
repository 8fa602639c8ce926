"""The report's first page: the paper's tables and figures, and each model's verdict."""

from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import quote

import pandas as pd

from balustrade.induction.protocols import TITLES
from balustrade.interventions.cuts import Cuts
from balustrade.reporting import wording
from balustrade.reporting.columns import conditions_note
from balustrade.reporting.cuts import cuts_answer
from balustrade.reporting.names import (
    OVERVIEW,
    PAPER_CITED,
    SECOND_PAGE,
    THEIR_METHOD,
    language_title,
    reader_title,
)
from balustrade.reporting.page import Files, grid, paragraph, section, terms
from balustrade.reporting.reproduction import Reproduction
from balustrade.reporting.series import series_sentence
from balustrade.reporting.tables import markdown_grid
from balustrade.study.answers import Finding
from balustrade.study.series import Series
from balustrade.study.subjects import System
from balustrade.treebanks.reference import Reference

# So many models get sentences of their own, and a section has so many pictures.
DESCRIBED, PICTURES = 3, 2
PAPERS_TERMS = "baluster", "balustrade", "head", "F1", "right-balanced", "subword", "untrained"
TERMS = "probe", "interval", "rival", "baseline", "untrained", "distance", "context-free"
WITHOUT_HELP = "Does it show without help?"
HOW_TO_CUT = (
    "This run did not test that. <code>balustrade report --cuts</code>, or "
    "<code>masking.cuts</code> in a config, cuts a language model's attention between related "
    "words, and measures what it loses."
)
# What a reader should see in each of the paper's tables.
PAPERS_TABLES = {
    "bleu": "A translator must score far above a copy of its source.",
    "trees": "Compare each translator with the baselines above it.",
    "selection": "Step by step, addition adds the best head, and ablation removes the worst.",
    "layers": "The paper takes most heads from its first layer, and then from the last two.",
}
PAPERS_FIGURES = {
    "patterns": "Figure 1: Patterns of attention.",
    "baselines": "Figure 2: The balanced baselines.",
    "tree": "Figure 3: A tree from all heads.",
}


def the_paper(files: Files, paper: Reproduction, figures: str | None) -> str:
    """`figures` is the folder of one translator's figures."""

    def picture(kind: str) -> str:
        return files.picture(figures, f"example.{kind}") if figures else ""

    limits = "".join(f"<li>{escape(each)}</li>" for each in paper.limits() if each)
    lacks = paper.translators.lacks([each.measured.reference for each in paper.answers])
    parts = [
        f'<p id="headline"><b>{escape(paper.headline())}</b></p>',
        picture("balustrades"),
        paragraph(paper.margins()),
        f"<ul>{limits}</ul>" if limits else "",
    ]
    for name, advice in PAPERS_TABLES.items():
        title, table = files.table(name)
        parts.append(section(title, paragraph(advice), table, level=3))
    parts += [section(title, picture(kind), level=3) for kind, title in PAPERS_FIGURES.items()]
    parts.append(section("How this run differs", paragraph(lacks), terms(PAPERS_TERMS), level=3))
    return section(f"Reproducing {PAPER_CITED}", *parts, name="paper")


def is_there_syntax(files: Files, found: Sequence[Finding], checkpoints: Mapping[str, str]) -> str:
    if not found:
        return ""
    said = [f"<p><b>{escape(each)}</b></p>" for each in wording.headlines(found, checkpoints)]
    if len(found) > 1:
        said.append(_table([wording.verdict_cells(each, checkpoints) for each in found]))
    else:
        said.append(paragraph(*wording.evidence(found[0].seeds)))
    measures = {TITLES[each.answer.measured.protocol.headline] for each in found}
    trace = ["trace"] if any(each.answer.verdict == "trace" for each in found) else []
    return section(
        "Does a probe find syntax?",
        f'<div id="answer"><div>{"".join(said)}</div>{files.picture(OVERVIEW, "answer")}</div>',
        terms([*TERMS, *measures, *trace]),
        _shown("Where", files.picture(OVERVIEW, "probe_layers"), wording.where, found),
        _shown(
            "Which constructions", files.picture(OVERVIEW, "constructions"), wording.which, found
        ),
        section("One sentence", _first_pictures(files, "example"), level=3),
        name="syntax",
    )


def _shown(title: str, picture: str, say: wording.Saying, found: Sequence[Finding]) -> str:
    """Return a picture of the models that hold syntax, with a sentence on each of the first few."""
    said = [say(each) for each in found if each.answer.found_syntax][:DESCRIBED]
    return section(title, paragraph(*said), picture, level=3) if picture else ""


def _first_pictures(files: Files, kind: str) -> str:
    """Return the first pictures whose names start so, and a link to the others."""
    names = [name for name in files.captions(OVERVIEW) if name.startswith(kind)]
    shown = "".join(files.picture(OVERVIEW, name) for name in names[:PICTURES])
    if not names[PICTURES:]:
        return shown
    link = f"{SECOND_PAGE}#figure-{quote(names[PICTURES])}"
    return f'{shown}<p><a href="{link}">The same for the other models</a></p>'


def when(files: Files, series: Sequence[Series]) -> str:
    said = paragraph(*map(series_sentence, series[:DESCRIBED]))
    return section(
        "When in training does syntax appear?", said, _first_pictures(files, "series"), name="when"
    )


def without_help(found: Sequence[Finding]) -> str:
    lines = [
        ({"model": reader_title(finding.answer.system)} if len(found) > 1 else {})
        | {
            "read by": wording.reader(reading),
            "score": wording.score(reading),
            "against its strongest rival": wording.lead(reading.leads.strongest()),
        }
        for finding in found
        for reading in finding.answer.unaided
        if reading.leads.has_enough_sentences
    ]
    said = paragraph(*wording.shows_without_help([each.answer for each in found]))
    if not lines:
        return (
            section(WITHOUT_HELP, said, name="unaided")
            if found and found[0].answer.found_syntax
            else ""
        )
    note = (
        "A probe learns from reference trees, and these methods see none. "
        f"{THEIR_METHOD} is scored over subwords, so its F1 is on a scale of its own."
    )
    note = f'<p class="note">{escape(note)}</p>'
    return section(WITHOUT_HELP, said, _table(lines, labels=4), note, name="unaided")


def is_it_used(files: Files, cuts: Mapping[System, Cuts]) -> str:
    said = [paragraph(cuts_answer(reader_title(system), each)) for system, each in cuts.items()]
    answer = "".join(said) + _first_pictures(files, "cuts") if said else f"<p>{HOW_TO_CUT}</p>"
    return section("Does the model use it?", answer, name="used")


def what_was_read(found: Sequence[Finding], first_trees: Mapping[str, Reference]) -> str:
    """`first_trees` has each language's first reference tree."""
    parts = []
    for language, tree in first_trees.items():
        rows = [each.answer.readings[0].row for each in found]
        if not (rows := [row for row in rows if row.system.language == language]):
            continue
        trees, title = rows[0].reference, language_title(language)
        source = (
            f"{title}{': ' * bool(title)}{trees.name}, of which {trees.sentences:,} sentences were "
            f"taken and {trees.skipped.total:,} skipped. {conditions_note(rows)}"
        )
        how = ", with phrases projected from its arcs" if trees.kind == "projected" else ""
        parts += [paragraph(source, f"The first tree was read as this{how}:")]
        parts.append(f'<p class="note"><code>{escape(tree.to_brackets())}</code></p>')
    return section("What was read", *parts, name="read")


def _table(lines: Sequence[Mapping[str, str]], labels: int = 2) -> str:
    return grid(markdown_grid(pd.DataFrame(lines).fillna(""), labels))
