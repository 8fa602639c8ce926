"""The table and the figure of the differences between two systems, by layer and by head."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import wrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balustrade.induction.protocols import TITLES
from balustrade.reporting import canvas
from balustrade.reporting.canvas import BLUE, DPI, GREY, PANEL, ROW, Captioned, inches, style
from balustrade.reporting.columns import with_intervals
from balustrade.reporting.tables import Line, Table, cells, frame_of
from balustrade.scoring.bootstrap import Change
from balustrade.study.differences import ComparisonRow
from balustrade.support.files import StrPath, atomic_file

KEYS = ["language", "a", "b", "protocol", "method", "level", "name"]
LAYERS = (
    "A layer's score is from its heads alone, and its interval and p are corrected for the number "
    "of layers (max-T)."
)
HEADS = (
    "The last two columns count the heads whose own trees are better or worse in A, with a "
    "corrected p < 0.05."
)


def changes_table(rows: Sequence[ComparisonRow]) -> Table:
    marked = [(f"({number})", row) for number, row in enumerate(rows, 1)]
    lines = [line | {"_pair": mark} for mark, row in marked for line in _lines(row)]
    several, by_head = len(rows) != 1, any(row.by_head for row in rows)
    columns = {
        **({"pair": "{_pair}"} if several else {}),
        "heads": "{name}",
        "A": "{score_a:.1f}",
        "B": "{score_b:.1f}",
        "A - B": "{difference:+.1f} [{difference_low:+.1f}, {difference_high:+.1f}]",
        "p": "{p_value:.3f}",
        **({"heads better": "{_better}", "heads worse": "{_worse}"} if by_head else {}),
    }
    shown = cells((line for line in lines if line["level"] != "head"), columns)
    notes = [
        f"{mark * several} A is {row.a}, and B is {row.b}. {row.conditions}" for mark, row in marked
    ]
    notes += dict.fromkeys(f"Brackets hold {row.intervals}." for row in rows)
    notes += [LAYERS] * any(row.by_layer for row in rows) + [HEADS] * by_head
    title = "The difference between two systems, A and B." if several else f"{rows[0].title}."
    more = "The TSV file has each head's difference." if by_head else ""
    return Table(frame_of(lines, KEYS), title, shown, 1 + several, " ".join(notes).strip(), more)


def _lines(row: ComparisonRow) -> Iterator[Line]:
    levels = {"overall": [row.overall], "layer": row.by_layer, "head": row.by_head}
    for level, changes in levels.items():
        for change in changes:
            names = row.language, row.a, row.b, row.protocol, row.method, level, change.name
            yield {
                **dict(zip(KEYS, names, strict=True)),
                "measure": row.measure,
                "score_a": 100 * change.a,
                "score_b": 100 * change.b,
                **with_intervals(difference=change.difference),
                "p_value": change.difference.p_value,
                "sentences": row.sentences,
                "skipped": row.skipped,
                "draws": row.draws,
                "fitted_on": row.fitted_on,
                **_changed_heads(row.heads_of(change) if level == "layer" else row.by_head),
            }


def _changed_heads(heads: Sequence[Change]) -> Line:
    """Count the heads whose own trees are significantly better in A, and those that are worse."""
    better = [each.a > each.b for each in heads if each.significant]
    return {"_better": better.count(True), "_worse": better.count(False)} if heads else {}


def changes_figures(rows: Sequence[ComparisonRow]) -> Iterator[Captioned]:
    """Yield a figure for each comparison."""
    for number, row in enumerate(rows, 1):
        yield f"changes-{number}", changes_figure(row), changes_caption(row)


def changes_caption(row: ComparisonRow) -> str:
    parts = [f"{row.title}.", row.conditions, f"Bars are {row.intervals}."]
    corrected = "layers or heads" if row.by_head else "layers"
    marks = "Blue bars and dotted heads" if row.by_head else "Blue bars"
    correction = f", corrected for the number of {corrected}" if row.by_layer else ""
    return " ".join([*parts, f"{marks} have p < 0.05{correction}."])


def changes_figure(row: ComparisonRow) -> Figure:
    """The scores are on the left, their difference is beside them, and any heads' on the right."""
    count = 3 if row.by_head else 2
    width = max(1.3 * count * PANEL, inches([row.a, row.b]) + 1)
    title = row.title if inches([row.title]) < width - 0.5 else f"{row.a}\nminus {row.b}"
    height = 1.8 + 1.5 * ROW * (len(row.by_layer) + 1)
    caution = wrap(row.caution, int(12 * width))
    height += ROW * len(caution)
    figure = Figure((width, height), layout="constrained")
    figure.suptitle("\n".join([title, *caution]), fontsize="medium")
    panels = figure.subplots(1, count, sharey=True)
    if row.by_head:
        _draw_heads(figure, panels[2], row)
    _draw_scores(figure, panels[0], row)
    _draw_differences(panels[1], row)
    return figure


def _draw_scores(figure: Figure, axes: Axes, row: ComparisonRow) -> None:
    changes = [row.overall, *row.by_layer]
    places, scores = range(len(changes)), 100 * np.array([(each.a, each.b) for each in changes]).T
    axes.hlines(places, *scores, color=GREY, linewidth=0.8)
    (b,) = axes.plot(scores[1], places, "o", color="black", markerfacecolor="white", markersize=5)
    (a,) = axes.plot(scores[0], places, "D", color="black", markersize=3.5)
    figure.legend([a, b], [f"A: {row.a}", f"B: {row.b}"], loc="outside lower left", frameon=False)
    axes.set_yticks(places, [each.name for each in changes])
    axes.set_xlabel(f"{TITLES[row.measure]} (%)")
    axes.set_ylim(len(changes) - 0.5, -0.5)


def _draw_differences(axes: Axes, row: ComparisonRow) -> None:
    axes.axvline(0, color="black", linewidth=0.8)
    for place, change in enumerate([row.overall, *row.by_layer]):
        tested, colour = change.difference, BLUE if change.significant else GREY
        axes.plot([100 * tested.low, 100 * tested.high], [place, place], color=colour)
        axes.plot(100 * tested.value, place, "o", color=colour, markersize=4, label=change.name)
    axes.set_xlabel(f"difference in {TITLES[row.measure]} (points)")


def _draw_heads(figure: Figure, axes: Axes, row: ComparisonRow) -> None:
    layers = [row.heads_of(layer) for layer in row.by_layer]
    points = np.array([[100 * head.difference.value for head in heads] for heads in layers])
    reach = max(float(np.abs(points).max()), 0.1)
    extent = 0.5, points.shape[1] + 0.5, len(points) + 0.5, 0.5
    image = axes.imshow(points, "RdBu", vmin=-reach, vmax=reach, extent=extent, aspect="auto")
    rows, columns = np.nonzero([[head.significant for head in heads] for heads in layers])
    axes.plot(columns + 1, rows + 1, "o", color="black", markersize=3.5, markeredgecolor="white")
    axes.set_xlabel("head")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    figure.colorbar(image, ax=axes, label="points")


NAME = "changes"


def write_changes(folder: StrPath, row: ComparisonRow) -> None:
    changes_table([row]).write(folder, NAME)
    with style():
        figure, caption = changes_figure(row), changes_caption(row)
        canvas.warn_of_missing(canvas.choose_fonts(figure))
        with atomic_file(Path(folder, f"{NAME}.png")) as temporary:
            figure.savefig(temporary, format="png", dpi=DPI, metadata={"Description": caption})
        with atomic_file(Path(folder, f"{NAME}.pdf")) as temporary:
            figure.savefig(
                temporary, format="pdf", metadata={"CreationDate": None, "Subject": caption}
            )
