"""What the figures share: fonts, a style, measured text, and a folder with captions."""

import logging
import textwrap
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import matplotlib
from fontTools import unicodedata as scripts
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from balustrade.reporting.names import CAPTIONS
from balustrade.study.rivals import BASELINE, RIVALS
from balustrade.support.files import StrPath, atomic, write_json

log = logging.getLogger(__name__)

# The first comes with matplotlib. All other installed fonts follow, by their names.
PREFERRED = ["DejaVu Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei"]
# matplotlib's font of boxes, which has one for every character.
_BOXES = "Last Resort"
_SHOWN_CHARACTERS = 3


def families_for(texts: Iterable[str]) -> list[str]:
    """Return the fonts in which these texts can be drawn."""
    return _search(_unusual_characters(texts))[0]


def choose_fonts(figure: Figure) -> frozenset[str]:
    """Give each of the figure's texts its fonts. Return the characters that no font has."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    families, missing = _search(_unusual_characters(text.get_text() for text in texts))
    for text in texts:
        text.set_fontfamily(families)
    return missing


def warn_of_missing(characters: Collection[str]) -> None:
    """Give one warning for all the characters that no font has."""
    by_script: dict[str, str] = {}
    for character in sorted(characters):
        name = _script(character)
        by_script[name] = by_script.get(name, "") + character
    if by_script:
        named = (f"{name} ({own[:_SHOWN_CHARACTERS]})" for name, own in by_script.items())
        log.warning(
            "no installed font has %s, so the figures show boxes. Install one, such as Noto's, "
            "and delete matplotlib's fontlist-*.json and the figures.",
            ", ".join(named),
        )


def _script(character: str) -> str:
    """Return a script such as Thai; or, for a character that all scripts share, its block."""
    name = scripts.script_name(scripts.script(character))
    return str(scripts.block(character) if name in ("Common", "Inherited", "Unknown") else name)


def _unusual_characters(texts: Iterable[str]) -> frozenset[str]:
    """Return the characters beyond ASCII, without controls and joiners, which have no shape."""
    beyond = {character for character in "".join(texts) if not character.isascii()}
    return frozenset(each for each in beyond if unicodedata.category(each) not in ("Cc", "Cf"))


@cache
def _search(characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Return the fonts that have some of the characters, and the characters that are left."""
    installed = _upright_fonts()
    others = sorted(installed.keys() - {*PREFERRED})
    families, missing = PREFERRED[:1], characters
    for family in [name for name in PREFERRED if name in installed] + others:
        if not missing:
            break
        with suppress(OSError, RuntimeError, ValueError):  # it is gone, or cannot be drawn with
            font = get_font(installed[family])
            if found := {each for each in missing if font.get_char_index(ord(each))}:
                families, missing = [*dict.fromkeys([*families, family])], missing - found
    return families, missing


def _upright_fonts() -> dict[str, str]:
    """Return the file of each installed family's most ordinary face."""

    def oddness(font: FontEntry) -> tuple[bool, float]:
        return font.style != "normal", fontManager.score_weight("normal", font.weight)

    fonts = sorted(fontManager.ttflist, key=oddness, reverse=True)  # the last of a family stays
    return {font.name: font.fname for font in fonts if not font.name.startswith(_BOXES)}


# Its file's name, the figure, and its caption.
Captioned = tuple[str, Figure, str]

FONT_SIZE, TITLE_ID = 8, "title"
# Inches from one subword to the next, and around a figure.
ROW, MARGIN = 0.16, 0.12
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
PANEL, COLUMNS = 2.6, 4
# A figure of so many inches fills a phone's screen with text of 9 pixels.
PHONE = 4.3
DPI, MAX_PIXELS = 130, 5000


class Style(NamedTuple):
    """How one line or bar of a figure is drawn."""

    label: str
    colour: str
    marker: str


def rival_styles() -> dict[str, Style]:
    """Return the baseline's style, and each rival's. Those of the words alone get warm colours."""
    warm, greys = cycle([ORANGE, "#a6761d", "#cc79a7"]), cycle(["#999999", "#888888", GREY])
    return {BASELINE: Style("strongest baseline", "#555555", "s")} | {
        name: Style(kind.label, next(warm if kind.words_alone else greys), marker)
        for (name, kind), marker in zip(RIVALS.items(), cycle("Xpv^<>h"))
    }


@contextmanager
def style() -> Iterator[None]:
    settings = {
        "font.size": FONT_SIZE,
        "axes.titlesize": FONT_SIZE + 1,
        "font.family": PREFERRED[:1],
        "text.parse_math": False,  # $x$ is a word
        "text.usetex": False,
        "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `write_figures` warns once
        yield


def inches(texts: Iterable[str], size: float = FONT_SIZE) -> float:
    """Return the width of the widest text, with a margin for the difference that hinting makes."""
    texts = {*texts}
    font = FontProperties(family=families_for(texts), size=size)
    widths = (text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts)
    return float(max(widths, default=0)) / 72 * 1.08


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Add axes at a place in inches, from the figure's upper left corner."""
    wide, high = figure.get_size_inches()
    return figure.add_axes((left / wide, 1 - (top + height) / high, width / wide, height / high))


def panels(
    count: int, height: float = PANEL, width: float = PANEL, across: int = COLUMNS
) -> tuple[Figure, list[Axes]]:
    """Return a figure with `count` panels, in rows."""
    columns, rows = min(count, across), -(-count // across)
    figure = Figure((max(width * columns, PHONE), height * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def wrapped(text: str, width: float) -> str:
    """Break a title into lines that fit a width in inches."""
    return textwrap.fill(text, max(8, int(len(text) * width / inches([text], FONT_SIZE + 2))))


def titled(figure: Figure, title: str) -> Figure:
    """Say above the figure whose it is and what it measures, so that it can stand alone."""
    width = figure.get_figwidth()
    text = wrapped(title, width - 2 * MARGIN)
    figure.text(MARGIN / width, 1, text, va="bottom", weight="bold", in_layout=False, gid=TITLE_ID)
    return figure


def extent(figure: Figure) -> Bbox:
    """Return what is saved of a figure, in inches: all of it, and the title above it."""
    titles = (text.get_text() for text in figure.texts if text.get_gid() == TITLE_ID)
    above = sum(ROW * len(title.splitlines()) + MARGIN / 2 for title in titles)
    return Bbox.from_bounds(0, 0, figure.get_figwidth(), figure.get_figheight() + above)


def lay_out(figure: Figure) -> None:
    """Give all parts their final places. Saving would work those out again, twice."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    for legend in figure.legends:  # or it would rise to the top of what is saved, into the title
        legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)


def write_figures(folder: StrPath, figures: Iterable[Captioned]) -> None:
    """Save each as PNG and PDF. `figures` must be lazy, so that they are drawn in our style."""
    with style(), atomic(folder) as temporary:
        temporary.mkdir()
        captions = {}
        missing: set[str] = set()
        for name, figure, caption in figures:
            captions[name] = caption
            missing |= choose_fonts(figure)
            dpi = min(DPI, MAX_PIXELS / max(figure.get_size_inches()))
            lay_out(figure)
            save = partial(figure.savefig, bbox_inches=extent(figure))
            save(Path(temporary, f"{name}.png"), dpi=dpi)
            save(Path(temporary, f"{name}.pdf"), metadata={"CreationDate": None})
        write_json(temporary / CAPTIONS, captions)
    warn_of_missing(missing)
