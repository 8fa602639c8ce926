"""Writes the picture of one result of `ablate`."""

from pathlib import Path

from balustrade.errors import BalustradeError
from balustrade.files import StrPath, atomic_file
from balustrade.masking.cuts import Cuts
from balustrade.masking.effects import Ablation
from balustrade.reporting.figures import fonts
from balustrade.reporting.figures.canvas import DPI, extent, style
from balustrade.reporting.figures.cuts import cuts_figure
from balustrade.reporting.figures.masking import masking_figure


def picture_format(path: StrPath) -> str:
    """Return the format that the suffix asks for. Without one, as for a pipe, it is PNG."""
    suffix = Path(path).suffix.lower() or ".png"
    if suffix not in (".png", ".pdf", ".svg"):
        raise BalustradeError(f"{path}: is for a picture; name a .png, .pdf or .svg file")
    return suffix.removeprefix(".")


def write_picture(path: StrPath, result: Ablation | Cuts) -> None:
    title = Path(result.conditions.model).name or result.conditions.model
    with style(), atomic_file(path) as temporary:
        if isinstance(result, Cuts):
            figure = cuts_figure(title, result)
        else:
            figure = masking_figure([(title, result)])
        fonts.warn_of_missing(fonts.choose_fonts(figure))
        figure.savefig(temporary, format=picture_format(path), dpi=DPI, bbox_inches=extent(figure))
