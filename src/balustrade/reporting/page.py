"""The report: one page with a run's answers, tables, figures, explorers and settings."""

import os
import shutil
from collections.abc import Collection, Mapping, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

import yaml
from markdown_it import MarkdownIt

import balustrade
from balustrade.files import StrPath, atomic, read_json, write_lines
from balustrade.reporting.terms import Glossary

CAPTIONS = "captions.json"
# The summary's part before this is the first screen's.
EVIDENCE = "**The evidence.**"
# Longer tables start folded.
OPEN_LINES = 34
# The first figure has these in its key.
_IN_THE_KEY = "F1 interval baseline untrained distance context-free"


class _Page:
    """Renders the parts in their order, and copies each file that it links to into `files`."""

    def __init__(self, files: Path, linked_as: str) -> None:
        self._files, self._linked_as, self.glossary = files, linked_as, Glossary()
        self._markdown = MarkdownIt("commonmark", {"html": False}).enable("table")

    def copy(self, path: Path, place: str) -> str:
        """Return the link to the copy."""
        (self._files / place).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, self._files / place / path.name)
        return quote(f"{self._linked_as}/{place}/{path.name}")

    def render(self, text: str) -> str:
        return str(self._markdown.render(text))

    def prose(self, text: str) -> str:
        return self.render(text) + self.glossary.new_in(" ".join(text.split()))

    def table(self, path: Path) -> str:
        title, _, rest = _text(path).partition("\n")
        files = " ".join(
            f'<a href="{self.copy(path.with_suffix(suffix), "tables")}">{suffix[1:]}</a>'
            for suffix in (".tsv", ".md", ".tex")
        )
        body = f'<div class="wide">{self.render(rest)}</div><p>{files}</p>'
        folded = _fold(self._markdown.renderInline(title), body, 3 < rest.count("\n") <= OPEN_LINES)
        return folded + self.glossary.new_in(" ".join(f"{title} {rest}".split()))

    def picture(self, folder: Path, place: str, name: str, caption: str) -> str:
        png, pdf = (self.copy(folder / f"{name}.{suffix}", place) for suffix in ("png", "pdf"))
        return (
            f'<figure><a href="{png}"><img src="{png}" alt="{escape(caption)}" loading="lazy"></a>'
            f'<figcaption>{escape(caption)} <a href="{pdf}">pdf</a></figcaption></figure>'
        )

    def pictures(self, folder: Path, place: str, captions: Mapping[str, str]) -> str:
        return "".join(
            self.picture(folder, place, name, caption) + self.glossary.new_in(caption)
            for name, caption in captions.items()
        )


def write_report(
    output: StrPath,
    files: StrPath,
    config: Mapping[str, object],
    summary: StrPath,
    tables: Sequence[StrPath],
    figures: Sequence[StrPath],
    explorers: Sequence[StrPath],
) -> None:
    """`tables` are Markdown files, and `figures` folders. `files` gets copies, beside the page."""
    with atomic(files) as temporary:
        page = _Page(temporary, Path(files).name)
        overview, *by_system = map(Path, figures)
        captions = read_json(overview / CAPTIONS)
        answers, _, evidence = _text(summary).partition(EVIDENCE)
        caption = captions.pop("answer")
        first_screen = (
            f'<div id="answer"><div>{page.render(answers)}</div>'
            f"{page.picture(overview, 'figures/overview', 'answer', caption)}</div>"
            + page.glossary.new_in(" ".join(f"{answers} {caption} {_IN_THE_KEY}".split()))
        )
        sections = {"Evidence": page.prose(evidence)}
        sections["Tables"] = "".join(page.table(Path(path)) for path in tables)
        sections["Figures"] = page.pictures(overview, "figures/overview", captions)
        for folder in by_system:
            place = f"figures/{folder.parent.name}/{folder.name}"
            shown = page.pictures(folder, place, read_json(folder / CAPTIONS))
            sections["Figures"] += _fold(escape(_title(folder)), shown, folder is by_system[0])
    sections["Explorers"] = _explorers([Path(path) for path in explorers], Path(output).parent)
    settings = yaml.safe_dump(dict(config), allow_unicode=True, sort_keys=False)
    version = f"balustrade {balustrade.__version__}"
    sections["Settings"] = _fold(version, f"<pre>{escape(settings)}</pre>", False)
    back = '<a href="#top">top</a>'
    write_lines(
        output,
        [
            '<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>balustrade: {escape(str(config['name']))}</title><style>",
            _text(Path(__file__).with_name("page.css")),
            '</style><header id="top"><h1>How much syntax is in the attention?</h1><nav>',
            *(f'<a href="#{name}">{name}</a>' for name in sections),
            "</nav></header>",
            first_screen,
            *(f'<h2 id="{name}">{name} {back}</h2>\n{body}' for name, body in sections.items()),
        ],
    )


def remove_others(folder: Path, systems: Collection[str]) -> None:
    """Delete a run's figures and explorers of any system but these, each given as LANGUAGE/NAME."""
    for captions in folder.glob(f"figures/*/*/{CAPTIONS}"):
        if "/".join(captions.parts[-3:-1]) not in systems:
            shutil.rmtree(captions.parent)
    for page in folder.glob("report/explorers/*/*.html"):
        if f"{page.parent.name}/{page.stem}" not in systems:
            page.unlink()


def _explorers(pages: Sequence[Path], folder: Path) -> str:
    if not pages:
        return "<p>Small dumps give none.</p>"
    links = {Path(os.path.relpath(path, folder)).as_posix(): path.with_suffix("") for path in pages}
    items = (
        f'<li><a href="{quote(link)}">{escape(_title(own))}</a>' for link, own in links.items()
    )
    said = "Each shows a model's heads and trees, a sentence at a time."
    return f"<p>{said}</p><ul>{''.join(items)}</ul>"


def _text(path: StrPath) -> str:
    return Path(path).read_text(encoding="utf-8")


def _title(path: Path) -> str:
    return f"{path.name}, reading {path.parent.name}"


def _fold(title: str, body: str, opened: bool) -> str:
    start = "<details open>" if opened else "<details>"
    return f"{start}<summary>{title}</summary>{body}</details>\n"
