"""The parts that the report's pages are made of. Each file that a page links to is copied."""

import re
import shutil
from collections.abc import Collection, Mapping
from html import escape
from pathlib import Path
from urllib.parse import quote

from markdown_it import MarkdownIt
from PIL import Image

from balustrade.reporting.names import CAPTIONS, TABLE_KINDS
from balustrade.support.files import StrPath, read_json, write_lines

# A picture has more pixels than it takes on a wide screen, so that it is sharp.
PIXELS_SHOWN = 0.8

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


class Files:
    """The folder beside the pages, with copies of the tables and figures that they show."""

    def __init__(self, folder: Path, linked_as: str, results: Path) -> None:
        """A file has the same place in `folder` as in the run's `results`."""
        self._folder, self._linked_as, self._results = folder, linked_as, results

    def link(self, place: str) -> str:
        copy = self._folder / place
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self._results / place, copy)
        return quote(f"{self._linked_as}/{place}")

    def table(self, name: str) -> tuple[str, str]:
        """Return a table's title and the rest, as HTML. The rest is empty if the table is."""
        stem = f"tables/{name}"
        title, cells, note = _text(self._results / f"{stem}.md").split("\n\n", 2)
        links = (f'<a href="{self.link(f"{stem}.{kind}")}">{kind}</a>' for kind in TABLE_KINDS)
        said = _MARKDOWN.renderInline(note)
        rest = f'{grid(cells)}<p class="note">{said} {" ".join(links)}</p>'
        return _MARKDOWN.renderInline(title.strip("*")), rest if cells.startswith("|") else ""

    def captions(self, folder: str) -> dict[str, str]:
        """Return the caption of each figure in a folder, by its name."""
        return dict(read_json(self._results / folder / CAPTIONS))

    def picture(self, folder: str, name: str) -> str:
        """Return a figure that opens at its full size; or nothing, if it was not drawn."""
        if (caption := self.captions(folder).get(name)) is None:
            return ""
        png, pdf = (self.link(f"{folder}/{name}.{kind}") for kind in ("png", "pdf"))
        what = caption.partition(". ")[0]
        # With its size known, the page does not jump as it loads, and Back finds its place.
        with Image.open(self._results / folder / f"{name}.png") as image:
            width, height = (round(PIXELS_SHOWN * side) for side in image.size)
        return (
            f'<figure><a href="{png}"><img src="{png}" alt="{escape(what)}" '
            f'width="{width}" height="{height}" loading="lazy"></a><figcaption>'
            f"{escape(caption)} "
            f'<a href="{png}">enlarge</a> <a href="{pdf}">pdf</a></figcaption></figure>'
        )


def paragraph(*sentences: str) -> str:
    text = " ".join(filter(None, sentences))
    return f"<p>{escape(text)}</p>" if text else ""


def grid(markdown: str) -> str:
    """Return a table, whose rows are stacked where it is wider than the screen."""
    return f'<div class="wide">{_MARKDOWN.render(markdown)}</div>'


def section(title: str, *parts: str, level: int = 2, name: str = "") -> str:
    """`title` is HTML. A section with nothing in it is left out."""
    heading = f'<h{level} id="{escape(name)}">' if name else f"<h{level}>"
    return f"{heading}{title}</h{level}>\n{''.join(parts)}\n" if any(parts) else ""


def terms(names: Collection[str] | None = None) -> str:
    """Explain those of the glossary's terms that start with these names; or else all."""
    glossary = _text(Path(__file__).with_name("glossary.md"))  # in a checkout, a link to docs/
    _heading, *rows = re.findall(r"(?m)^\| (.*) \| (.*) \|$", glossary)
    items = (
        f"<div><dt>{escape(term)}</dt> <dd>{escape(meaning)}</dd></div>"
        for term, meaning in rows
        if names is None or term.split(", ")[0] in names
    )
    return f"<dl>{''.join(items)}</dl>"


def write_page(path: StrPath, title: str, links: Mapping[str, str], body: str) -> None:
    """`links` has the address of each text at the page's top."""
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>",
        f"<style>{_text(Path(__file__).with_name('page.css'))}</style>",
        f"<header><h1>{escape(title)}</h1><nav>",
        *(f'<a href="{address}">{text}</a>' for text, address in links.items()),
        f"</nav></header><main>{body}</main>",
        f"<script>{_text(Path(__file__).with_name('page.js'))}</script>",
    ]
    write_lines(path, lines)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
