"""One system's figures: its attention and trees on chosen sentences, and its head selection."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from balustrade.attention.pool import Pool
from balustrade.errors import BalustradeError
from balustrade.induction.baselines import lbal, rbal
from balustrade.induction.equations import consistent
from balustrade.induction.extraction import Extractor, Reading, as_spans
from balustrade.report.figures import heatmaps
from balustrade.report.figures.canvas import BLUE, FONT_SIZE, ORANGE, Captioned
from balustrade.report.figures.trees import Drawing, two_trees
from balustrade.report.tables.formats import Record
from balustrade.scoring.cases import Case
from balustrade.spans import Span

log = logging.getLogger(__name__)

BALUSTRADES = 3
CROSSING = "Dashed phrases, marked ×, cross a phrase of the {}."


def system_figures(
    pool: Pool,
    cases: Iterable[Case],
    sentences: Sequence[int],
    heads: Sequence[str],
    selections: Sequence[Record],
    described: Record,
) -> Iterator[Captioned]:
    """`sentences` count the `cases` from 1. `selections` are addition's and then ablation's."""
    added = [head for head, _ in selections[0]["curve"]]
    if unknown := [head for head in heads if head not in pool.names]:
        log.warning("`figures.heads`: this model has no %s", ", ".join(unknown))
    shown = [head for head in heads if head in pool.names]
    first = list(islice(cases, max(sentences, default=0)))
    for number in sentences:
        if number > len(first):
            raise BalustradeError(
                f"`figures.sentences` has {number}, but only {len(first)} are scored"
            )
        figures = sentence_figures(pool, first[number - 1], shown or added[:1], shown or added)
        for name, figure, caption in figures:
            yield f"sentence{number}.{name}", figure, f"Sentence {number}. {caption}"
    caption = "The objective on the sentences that chose the heads. Dots mark the sets kept."
    yield "selection", _curves(selections), caption
    caption = (
        "Each head's own F1 by the paper's method, in percent. Addition chose those in frames."
    )
    yield "heads", _head_map(described["heads"], selections[0]["heads"]), caption


def sentence_figures(
    pool: Pool, case: Case, single: Sequence[str], together: Sequence[str]
) -> Iterator[Captioned]:
    """A heatmap for each of the `single` heads, and the tree of the first few of `together`."""
    tokens, attention = case.leaves.tokens, pool.dumps[0].attention(case.index)
    matrices = dict(zip(pool.names, attention.reshape(-1, *attention.shape[2:]), strict=True))
    reading, reference = Reading(pool, case.index, case.leaves), as_spans(case.reference.tolist())

    def extracted(title: str, heads: Sequence[str] | None) -> Drawing:
        extractor = Extractor(heads=pool.head_indices(heads) if heads else None)
        spans = as_spans(reading.tree(extractor).tolist())
        return Drawing(title, spans, _crossing(spans, reference))

    for head in single:
        caption = f"The attention of {head}, from black (0) to white (1)."
        yield head, heatmaps.heatmap(matrices[head], tokens, head), caption
    few = {head: matrices[head] for head in together[:BALUSTRADES]}
    caption = f"The balusters of {', '.join(few)}, outlined, and the tree that those heads give. "
    figure = heatmaps.balustrades(few, tokens, extracted("their tree", [*few]))
    yield "balustrades", figure, caption + CROSSING.format("reference")
    yield "sheet", heatmaps.sheet(attention), f"All heads, on: {' '.join(tokens)}"

    tree = extracted("extracted", None)
    labels = {(first, last): label for first, last, label in case.labelled() if label}
    figure = two_trees(
        tokens, tree, Drawing("reference", reference, _crossing(reference, tree.spans), labels)
    )
    yield (
        "tree",
        figure,
        "The tree from all heads, and the reference. " + CROSSING.format("other tree"),
    )
    left, right = (Drawing(shape.__name__, shape(len(tokens))) for shape in (lbal, rbal))
    yield "baselines", two_trees(tokens, left, right), "The two balanced baselines."


def _crossing(spans: Sequence[Span], other: Collection[Span]) -> list[Span]:
    return [span for span in spans if not consistent(span, other)]


def _curves(selections: Sequence[Record]) -> Figure:
    figure = Figure((5, 2.8), layout="constrained")
    axes, count = figure.subplots(), len(selections[0]["curve"])
    lines = ("addition", BLUE, "-"), ("ablation", ORANGE, "--")
    for record, (name, colour, dashes) in zip(selections, lines, strict=True):
        values = [100 * value for _, value in record["curve"]]
        sizes = range(1, len(values) + 1) if name == "addition" else range(len(values), 0, -1)
        axes.plot(sizes, values, dashes, color=colour, label=name)
        best = 100 * record["selected_on"]["selected"][record["objective"]]
        axes.plot(len(record["heads"]), best, "o", color=colour)
        count = max(count, len(values) + 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(
        xlabel="heads",
        ylabel=f"{selections[0]['objective'].replace('f1', 'F1')} (%)",
        xlim=(0, count),
    )
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _head_map(heads: Sequence[Record], chosen: Sequence[str]) -> Figure:
    grid = 100 * np.reshape([head["f1"] for head in heads], (heads[-1]["layer"], -1))
    layers, width = grid.shape
    figure = Figure((0.7 + 0.45 * max(width, 2), 0.6 + 0.35 * max(layers, 2)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(
        grid,
        cmap="Blues",
        aspect="auto",
        vmax=grid.max() + 0.6 * np.ptp(grid),
        interpolation="none",
    )
    for (layer, head), value in np.ndenumerate(grid):
        kept = f"L{layer + 1}H{head + 1}" in chosen
        weight = "bold" if kept else "normal"
        axes.text(
            head, layer, f"{value:.1f}", ha="center", va="center", size=FONT_SIZE - 1, weight=weight
        )
        if kept:
            axes.add_patch(Rectangle((head - 0.45, layer - 0.45), 0.9, 0.9, fill=False, lw=1.2))
    axes.set_xticks(range(width), [str(head + 1) for head in range(width)])
    axes.set_yticks(range(layers), [str(layer + 1) for layer in range(layers)])
    axes.set(xlabel="head", ylabel="layer")
    return figure
