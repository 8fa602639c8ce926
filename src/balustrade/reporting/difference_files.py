"""Writes one comparison's table and figure into a user's folder, beside whatever it holds."""

from pathlib import Path

from balustrade.files import StrPath, atomic_file
from balustrade.reporting.figures import fonts
from balustrade.reporting.figures.canvas import DPI, style
from balustrade.reporting.figures.differences import changes_caption, changes_figure
from balustrade.reporting.tables.differences import changes_table
from balustrade.results.differences import ComparisonRow

NAME = "changes"


def write_changes(folder: StrPath, row: ComparisonRow) -> None:
    changes_table([row]).write(folder, NAME)
    with style():
        figure, caption = changes_figure(row), changes_caption(row)
        fonts.warn_of_missing(fonts.choose_fonts(figure))
        with atomic_file(Path(folder, f"{NAME}.png")) as temporary:
            figure.savefig(temporary, format="png", dpi=DPI, metadata={"Description": caption})
        with atomic_file(Path(folder, f"{NAME}.pdf")) as temporary:
            figure.savefig(
                temporary, format="pdf", metadata={"CreationDate": None, "Subject": caption}
            )
