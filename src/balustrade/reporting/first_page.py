"""The report's first page: the three questions, and the paper's tables and figures."""

from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import quote

import pandas as pd

from balustrade.corpus.languages import language_name
from balustrade.masking.cuts import Cuts
from balustrade.reporting import wording
from balustrade.reporting.names import OVERVIEW, SECOND_PAGE, UNDETERMINED, reader_title
from balustrade.reporting.page import Files, grid, paragraph, section, terms
from balustrade.reporting.tables.cuts import cuts_answer
from balustrade.reporting.tables.formats import markdown_grid
from balustrade.reporting.tables.series import series_sentence
from balustrade.reporting.translators import Translators
from balustrade.results.findings import Finding
from balustrade.results.series import Series
from balustrade.results.subjects import System
from balustrade.syntax.reference import Reference

# So many models get sentences of their own, and a section has so many pictures.
DESCRIBED, PICTURES = 3, 2
TERMS = "probe", "F1", "interval", "rival", "baseline", "untrained", "distance", "context-free"
HOW_TO_CUT = (
    "This run did not test that. <code>balustrade report --cuts</code>, or "
    "<code>masking.cuts</code> in a config, cuts a language model's attention between related "
    "words, and measures what it loses."
)
PAPERS_TABLES = {
    "bleu": "BLEU is from 0 to 100. A translator must far exceed a copy of its source.",
    "trees": "Set each translator against the baselines above it. The paper has only two of them.",
    "selection": "Only held-out F1 leaves out the sentences that chose the heads.",
    "layers": "The paper takes most heads from its first layer, and then from the last two.",
}
PAPERS_FIGURES = {"patterns": "Figure 1", "baselines": "Figure 2", "tree": "Figure 3"}


def is_there_syntax(files: Files, found: Sequence[Finding], translators: Translators | None) -> str:
    several = len(found) > 1
    said = [f"<p><b>{escape(each)}</b></p>" for each in wording.headlines(found)]
    if several:
        said.append(_table([*map(_verdict_cells, found)]))
    else:
        said.append(paragraph(*wording.ground(found[0].seeds)))
    said.append(paragraph(translators.toy_warning() if translators else ""))
    arcs = ["UAS"] if any(each.answer.measured.protocol.arcs for each in found) else []
    trace = ["trace"] if any(each.answer.verdict == "trace" for each in found) else []
    return section(
        "Is there syntax in it?",
        f'<div id="answer"><div>{"".join(said)}</div>{files.picture(OVERVIEW, "answer")}</div>',
        terms([*TERMS, *arcs, *trace]),
        _shown("Where", files.picture(OVERVIEW, "probe_layers"), wording.where, found),
        _shown(
            "Which constructions", files.picture(OVERVIEW, "constructions"), wording.which, found
        ),
        section("One sentence", _first_pictures(files, "example"), level=3),
        name="syntax",
    )


def _verdict_cells(finding: Finding) -> dict[str, str]:
    answer, probe = finding.answer, finding.answer.probe
    cells = {"model": reader_title(answer.system), "syntax": wording.IN_A_TABLE[answer.verdict]}
    if probe and probe.contest.has_enough_sentences:
        cells["probe"] = wording.score(probe)
        cells["lead over its strongest rival"] = wording.signed(probe.contest.strongest().margin)
    return cells


def _shown(title: str, picture: str, say: wording.Saying, found: Sequence[Finding]) -> str:
    """Return a picture of all the models, with a sentence on each of the first few."""
    said = [say(each) for each in found if each.answer.found_syntax][:DESCRIBED]
    if not all(each.answer.found_syntax for each in found):
        said.append("Where the verdict claims no syntax, the picture only shows what a probe read.")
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
    return section("When does it appear?", said, _first_pictures(files, "series"), name="when")


def without_help(found: Sequence[Finding]) -> str:
    lines = [
        ({"model": reader_title(finding.answer.system)} if len(found) > 1 else {})
        | {
            "read by": wording.reader(claim),
            "score": "cannot see this model" if claim.row.blind else wording.score(claim),
            "against its strongest rival": "" if claim.row.blind else wording.gap(claim.contest),
        }
        for finding in found
        for claim in finding.answer.unaided
        if claim.contest.has_enough_sentences
    ]
    if not lines:
        return ""
    return section(
        "Does it show without help?",
        paragraph(*wording.shows_without_help([each.answer for each in found])),
        _table(lines, labels=4),
        '<p class="note">A probe learns from reference trees, and these readings see none. The '
        "paper's method is scored over subwords, so its F1 is on a scale of its own.</p>",
        name="unaided",
    )


def is_it_used(files: Files, cuts: Mapping[System, Cuts]) -> str:
    said = [paragraph(cuts_answer(reader_title(system), each)) for system, each in cuts.items()]
    answer = "".join(said) + _first_pictures(files, "cuts") if said else f"<p>{HOW_TO_CUT}</p>"
    return section("Does the model use it?", answer, name="used")


def the_paper(
    files: Files, found: Sequence[Finding], translators: Translators, figures: str | None
) -> str:
    """`figures` is the folder of one translator's figures."""
    own = [each.answer for each in found if not each.answer.system.pretrained]
    lacks = translators.lacks([each.measured.reference for each in own])
    parts = [paragraph(lacks, wording.papers_outcome(own))]
    for name, note in PAPERS_TABLES.items():
        parts.append(section(*files.table(name, note), level=3))
    for kind, label in PAPERS_FIGURES.items() if figures else ():
        assert figures
        names = (name for name in files.captions(figures) if name.endswith(f".{kind}"))
        parts.append(files.picture(figures, next(names, ""), label))
    return section("Beside Mareček and Rosa (2019)", *parts, name="paper")


def what_was_read(found: Sequence[Finding], first_trees: Mapping[str, Reference]) -> str:
    """`first_trees` has each language's first reference tree."""
    references = {each.answer.system.language: each.answer.measured.reference for each in found}
    lines = [
        ({} if language == UNDETERMINED else {"language": language_name(language)})
        | {"reference trees": f"{each.name} ({each.kind}; {each.sentences} sentences)"}
        | {"the first, as it was understood": first_trees[language].to_brackets()}
        for language, each in references.items()
    ]
    return section("What was read", _table(lines, labels=3), name="read")


def _table(lines: Sequence[Mapping[str, str]], labels: int = 2) -> str:
    cells = markdown_grid(pd.DataFrame(lines).fillna(""), labels)
    return f'<div class="prose">{grid(cells)}</div>'
