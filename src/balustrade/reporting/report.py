"""Writes the report: a first page with the answers, and a second with all else."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from urllib.parse import quote

import yaml

import balustrade
from balustrade.reporting import first_page
from balustrade.reporting.names import CAPTIONS, FIRST_PAGE, OVERVIEW, SECOND_PAGE, reader_title
from balustrade.reporting.page import Files, section, terms, write_page
from balustrade.reporting.summary import Outcome
from balustrade.support.files import atomic
from balustrade.treebanks.reference import Reference

MORE_FIGURES = (
    "<p>Where a model's heads were searched, the results folder has pictures of them under "
    "<code>figures/</code>. After <code>balustrade report</code>, run <code>balustrade run</code> "
    "in <code>work/</code> for the searches, their pictures and more controls.</p>"
)


@dataclass(frozen=True)
class Contents:
    outcome: Outcome
    first_trees: Mapping[str, Reference]
    """Each language's first reference tree."""
    tables: Sequence[str]
    config: Mapping[str, object] = field(default_factory=dict)
    explorers: Sequence[str] = ()
    """The systems that have one, each as LANGUAGE/NAME."""
    papers_figures: str | None = None
    """The folder with one translator's figures."""


def write_report(results: Path, contents: Contents) -> None:
    """Write `report/` in a results folder that has the tables and the figures."""
    folder = results / "report"
    with atomic(folder / "files") as temporary:
        files = Files(temporary, "files", results)
        first, second = _first(files, contents), _second(files, contents)
    write_page(folder / SECOND_PAGE, "All tables and figures", *second)
    write_page(folder / FIRST_PAGE, "How much syntax is in the attention?", *first)


def _first(files: Files, contents: Contents) -> tuple[dict[str, str], str]:
    outcome = contents.outcome
    judged, paper = outcome.judged, outcome.reproduction
    can_be_cut = any(each.answer.system.pretrained for each in judged)
    sections = {
        ("", "paper"): first_page.the_paper(files, paper, contents.papers_figures) if paper else "",
        ("When", "when"): first_page.when(files, outcome.series),
        ("Probes", "syntax"): first_page.is_there_syntax(files, judged, outcome.checkpoints),
        ("Without help", "unaided"): first_page.without_help(judged),
        ("Is it used", "used"): first_page.is_it_used(files, outcome.cuts) if can_be_cut else "",
        ("Explorers", "explorers"): _explorers(contents),
        ("", "read"): first_page.what_was_read(outcome.found, contents.first_trees),
    }
    shown = [key for key, body in sections.items() if body]
    links = {text: f"#{name}" for text, name in shown[1:] if text}
    return links | {"All tables and figures": SECOND_PAGE}, "".join(sections.values())


def _explorers(contents: Contents) -> str:
    titles = {
        f"{each.system.language}/{each.system.name}": reader_title(each.system)
        for finding in contents.outcome.found
        for each in finding.seeds
    }
    links = ", ".join(
        f'<a href="explorers/{quote(place)}.html">{escape(title)}</a>'
        for place, title in titles.items()
        if place in contents.explorers
    )
    said = f"<p>See each head and tree, a sentence at a time: {links}.</p>"
    return section("Explorers", said, name="explorers") if links else ""


def _second(files: Files, contents: Contents) -> tuple[dict[str, str], str]:
    tables = {name: files.table(name) for name in contents.tables}
    parts = {
        "Tables": {f"table-{name}": table for name, table in tables.items() if table[1]},
        "Figures": {
            f"figure-{name}": (escape(caption.partition(". ")[0]), files.picture(OVERVIEW, name))
            for name, caption in files.captions(OVERVIEW).items()
        },
    }
    index = body = ""
    for heading, items in parts.items():
        links = (f'<li><a href="#{quote(name)}">{title}</a>' for name, (title, _) in items.items())
        index += section(heading, f"<ul>{''.join(links)}</ul>", level=3)
        shown = (section(title, rest, level=3, name=name) for name, (title, rest) in items.items())
        body += section(heading, *shown, name=heading.lower())
    settings = yaml.safe_dump(dict(contents.config), allow_unicode=True, sort_keys=False)
    version = f"<p>balustrade {balustrade.__version__}</p><pre>{escape(settings)}</pre>"
    body += MORE_FIGURES + section("Terms", terms(), name="terms")
    body += section("Settings", version, name="settings")
    top = {"The answer": FIRST_PAGE, "Terms": "#terms", "Settings": "#settings"}
    return top, section("Index", index, name="index") + body


def remove_others(folder: Path, systems: Collection[str]) -> None:
    """Delete a run's figures and explorers of any system but these, each given as LANGUAGE/NAME."""
    for captions in folder.glob(f"figures/*/*/{CAPTIONS}"):
        if "/".join(captions.parts[-3:-1]) not in systems:
            shutil.rmtree(captions.parent)
    for page in folder.glob("report/explorers/*/*.html"):
        if f"{page.parent.name}/{page.stem}" not in systems:
            page.unlink()
