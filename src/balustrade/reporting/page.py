"""Writes the report's two pages, from the templates beside this file.

The first page has the answers, and the second all else. Each file that they link to is copied.
"""

import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import jinja2
import pandas as pd
import yaml
from PIL import Image

import balustrade
from balustrade.induction.protocols import TITLES
from balustrade.reporting import names, wording
from balustrade.reporting.columns import conditions_note
from balustrade.reporting.cuts import cuts_answer
from balustrade.reporting.series import series_sentence
from balustrade.reporting.summary import Outcome
from balustrade.study.answers import Finding
from balustrade.study.rivals import RIVALS
from balustrade.support.files import atomic, read_json, write_lines
from balustrade.treebanks.reference import Reference

HERE = Path(__file__).parent
# A picture has more pixels than it takes on a wide screen, so that it is sharp.
PIXELS_SHOWN = 0.8


@dataclass(frozen=True)
class Contents:
    """What the pages speak of, beside the tables and figures in the results folder."""

    outcome: Outcome
    first_trees: Mapping[str, Reference]
    """Each language's first reference tree."""
    config: Mapping[str, object] = field(default_factory=dict)
    explorers: Sequence[str] = ()
    """The systems that have an explorer, each as LANGUAGE/NAME."""
    papers_figures: str | None = None
    """The folder with one translator's figures."""


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    png: str
    pdf: str
    width: int
    height: int

    @property
    def title(self) -> str:
        return self.caption.partition(". ")[0]


class Files:
    """A run's tables and figures. Linking to one copies it into the folder beside the pages."""

    def __init__(self, results: Path, copies: Path) -> None:
        self._results, self._copies = results, copies
        self.tables = read_json(results / "tables" / names.SHOWN_TABLES)

    def table_links(self, name: str) -> dict[str, str]:
        return {kind: self._link(f"tables/{name}.{kind}") for kind in names.TABLE_KINDS}

    def figures(self, start: str) -> list[str]:
        """Return the names of the whole run's figures that begin with `start`."""
        return [name for name in self._captions(names.OVERVIEW) if name.startswith(start)]

    def picture(self, name: str, folder: str | None = names.OVERVIEW) -> Picture | None:
        """Return a figure, or None if it was not drawn."""
        if not folder or not (caption := self._captions(folder).get(name)):
            return None
        png, pdf = (self._link(f"{folder}/{name}.{kind}") for kind in ("png", "pdf"))
        with Image.open(self._results / folder / f"{name}.png") as image:
            width, height = (round(PIXELS_SHOWN * side) for side in image.size)
        return Picture(name, caption, png, pdf, width, height)

    def _captions(self, folder: str) -> dict[str, str]:
        return dict(read_json(self._results / folder / names.CAPTIONS))

    def _link(self, place: str) -> str:
        (self._copies / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self._results / place, self._copies / place)
        return quote(f"files/{place}")


def write_report(results: Path, contents: Contents) -> None:
    """Write `report/` in a results folder that has the tables and the figures."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    outcome = contents.outcome
    with atomic(results / "report/files") as copies:
        files = Files(results, copies)
        templates.globals |= {"files": files, "names": names, "terms": terms}
        for function in wording.where, wording.which, series_sentence, files.picture:
            templates.filters[function.__name__] = function
        first = templates.get_template("first_page.html").render(
            outcome=outcome,
            first_trees=contents.first_trees,
            papers_figures=contents.papers_figures,
            explorers=_explorers(contents),
            verdicts=_grid([wording.verdict_cells(f, outcome.checkpoints) for f in outcome.judged]),
            verdicts_terms=_verdicts_terms(outcome.judged),
            unaided=_grid(wording.unaided_cells(outcome.judged)),
            wording=wording,
            cuts_answer=cuts_answer,
            conditions_note=conditions_note,
        )
        second = templates.get_template("second_page.html").render(
            version=balustrade.__version__,
            settings=yaml.safe_dump(dict(contents.config), allow_unicode=True, sort_keys=False),
        )
    write_lines(results / "report" / names.SECOND_PAGE, [second.strip()])
    write_lines(results / "report" / names.FIRST_PAGE, [first.strip()])


def terms(wanted: Collection[str] | None = None) -> dict[str, str]:
    """Return the meanings of the glossary's terms that have these first names; or else of all."""
    glossary = (HERE / "glossary.md").read_text(encoding="utf-8")
    _heading, *rows = re.findall(r"(?m)^\| (.*) \| (.*) \|$", glossary)
    return {term: text for term, text in rows if wanted is None or term.split(", ")[0] in wanted}


def _verdicts_terms(judged: Sequence[Finding]) -> list[str]:
    """Return the terms that a reader needs for the verdicts."""
    measures = [TITLES[each.answer.measured.protocol.headline] for each in judged]
    trace = ["trace"] if any(each.answer.verdict == "trace" for each in judged) else []
    return ["probe", "interval", "baseline", *RIVALS, *measures, *trace]


def _grid(lines: Sequence[Mapping[str, str]]) -> dict[str, object]:
    cells = pd.DataFrame(lines).fillna("")
    return {"header": [*cells], "rows": cells.to_numpy().tolist()}


def _explorers(contents: Contents) -> dict[str, str]:
    """Return the title of each system that has an explorer, by its LANGUAGE/NAME."""
    systems = (answer.system for finding in contents.outcome.found for answer in finding.seeds)
    titles = {f"{each.language}/{each.name}": names.reader_title(each) for each in systems}
    return {place: title for place, title in titles.items() if place in contents.explorers}


def remove_others(folder: Path, systems: Collection[str]) -> None:
    """Delete a run's figures and explorers of any system but these, each given as LANGUAGE/NAME."""
    for captions in folder.glob(f"figures/*/*/{names.CAPTIONS}"):
        if "/".join(captions.parts[-3:-1]) not in systems:
            shutil.rmtree(captions.parent)
    for page in folder.glob("report/explorers/*/*.html"):
        if f"{page.parent.name}/{page.stem}" not in systems:
            page.unlink()
