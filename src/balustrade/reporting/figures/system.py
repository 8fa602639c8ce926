"""One system's figures: its attention and trees on chosen sentences, and its head selection."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balustrade.attention.heads import Head, matching_heads
from balustrade.attention.source import ModelAttention
from balustrade.induction.baselines import lbal, rbal
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.parser import Parser, as_spans
from balustrade.reporting.figures import heatmaps
from balustrade.reporting.figures.canvas import BLUE, ORANGE, PHONE, Captioned, titled
from balustrade.reporting.figures.layers import head_map
from balustrade.reporting.figures.trees import Drawing, crossing, two_trees
from balustrade.reporting.names import PAPERS_WAY, method_title, reader_title
from balustrade.reporting.subwords import readable_subwords
from balustrade.reporting.tables.columns import conditions_note
from balustrade.results.rows import HeadsRow, SelectionRow
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.patterns import CLASSES
from balustrade.spans import Span

log = logging.getLogger(__name__)

BALUSTRADES, PATTERNS = 3, 6
CROSSING = "Dashed phrases, marked ×, cross a phrase of the {}."


def system_figures(
    source: ModelAttention,
    gold: Iterable[GoldSentence],
    sentences: Sequence[int],
    heads: Sequence[str],
    selections: Sequence[SelectionRow],
    patterns: HeadsRow,
) -> Iterator[Captioned]:
    """`sentences` count the `gold` ones from 1. `selections` are addition's and then ablation's."""
    model = reader_title(patterns.system)
    added = [head for head, _ in selections[0].curve]
    matches = {name: matching_heads(source.heads, name) for name in heads}
    if unknown := [name for name, found in matches.items() if not found]:
        log.warning("`figures.heads`: this model has no %s", ", ".join(unknown))
    shown = list(dict.fromkeys(head for found in matches.values() for head in found))
    first = list(islice(gold, max(sentences, default=0)))
    for number in sentences:
        if number > len(first):
            log.warning("`figures.sentences` has %d, but only %d are scored", number, len(first))
            continue
        sentence = first[number - 1]
        figures = sentence_figures(source, sentence, shown or added[:1], shown or added)
        for name, figure, caption in chain([_patterns(source, sentence, patterns)], figures):
            title = (
                f"{model}, sentence {number}: {caption[0].lower()}{caption[1:].partition('. ')[0]}"
            )
            yield f"sentence{number}.{name}", titled(figure, title), caption
    caption = (
        f"The objective on the sentences that chose the heads, by {PAPERS_WAY}. "
        "Dots mark the sets kept: the best within `selection.max_heads`, if that is set."
    )
    figure = titled(_curves(selections), f"{model}: choosing heads for the paper's method")
    yield "selection", figure, f"{caption} {conditions_note(selections)}"
    caption = (
        f"Each head's own F1 in percent, by {PAPERS_WAY}. Addition chose those in frames. "
        f"{conditions_note([patterns])}"
    )
    figure = head_map(patterns.profiles[0], selections[0].chosen.heads)
    yield "heads", titled(figure, f"{model}: each head's own F1 (%)"), caption


def _patterns(source: ModelAttention, gold: GoldSentence, row: HeadsRow) -> Captioned:
    """Draw the clearest head of each class, and then the next clearest, as the paper's Figure 1."""
    ranks, seen = {}, Counter[str]()
    for each in sorted(row.heads, key=lambda each: -each.measures["peakedness"]):
        ranks[each.head] = seen[each.kind], CLASSES.index(each.kind)
        seen[each.kind] += 1
    kinds = {each.head: each.kind.replace("none", "no pattern") for each in row.heads}
    matrices = dict(zip(source.heads, source.matrices(gold.index), strict=True))
    chosen = sorted(ranks, key=ranks.__getitem__)[:PATTERNS]
    named = {f"{head}: {kinds[head]}": matrices[head] for head in chosen}
    caption = (
        "Attention in heads of different patterns. Look for balusters, the upright bars: the paper "
        f"takes each bar's rows for a phrase. {heatmaps.GREYS}"
    )
    return "patterns", heatmaps.heatmaps(named, leaf_labels(source, gold)), caption


def sentence_figures(
    source: ModelAttention, gold: GoldSentence, single: Sequence[Head], together: Sequence[Head]
) -> Iterator[Captioned]:
    """Yield a heatmap for each of the `single` heads, and the tree of the first few `together`."""
    tokens, reference = leaf_labels(source, gold), as_spans(gold.reference)
    matrices = dict(zip(source.heads, source.matrices(gold.index), strict=True))
    attention = SentenceAttention(source, gold.index, gold.leaves)

    def extracted(title: str, heads: tuple[Head, ...] | None) -> Drawing:
        spans = as_spans(Parser(heads=heads).tree(attention))
        return Drawing(title, spans, crossing(spans, reference))

    for head in single:
        caption = f"The attention of {head}. {heatmaps.GREYS}"
        yield str(head), heatmaps.heatmaps({str(head): matrices[head]}, tokens), caption
    few = tuple(together[:BALUSTRADES])
    named = {str(head): matrices[head] for head in few}
    caption = f"The balusters of {', '.join(named)}, outlined, and the tree that those heads give. "
    figure = heatmaps.balustrades(named, tokens, extracted("their tree", few))
    yield "balustrades", figure, caption + CROSSING.format("reference")
    figure = heatmaps.sheet(source.attention(gold.index), source.heads)
    yield (
        "sheet",
        figure,
        f"The attention of all heads, on: {' '.join(source.sentence(gold.index).words)}",
    )

    figure = beside_reference(tokens, extracted("extracted", None).spans, gold)
    caption = "The tree from all heads by the paper's method, and the reference. "
    yield "tree", figure, caption + CROSSING.format("other tree")
    left, right = (
        Drawing(method_title(shape.__name__), shape(len(tokens))) for shape in (lbal, rbal)
    )
    caption = "The two balanced baselines. They pair neighbours, whatever the sentence says."
    yield "baselines", two_trees(tokens, left, right), caption


def leaf_labels(source: ModelAttention, gold: GoldSentence) -> list[str]:
    """Return the sentence's leaves as text, whether they are words or subwords."""
    if gold.leaves.merged:
        return gold.leaves.tokens
    return readable_subwords(source.sentence(gold.index))


def beside_reference(tokens: Sequence[str], spans: Collection[Span], gold: GoldSentence) -> Figure:
    """Draw a tree and the reference, each with its crossing phrases marked."""
    reference = as_spans(gold.reference)
    labels = {(first, last): label for first, last, label in gold.labelled() if label}
    ours = Drawing("extracted", spans, crossing(spans, reference))
    theirs = Drawing("reference", reference, crossing(reference, spans), labels)
    return two_trees(tokens, ours, theirs)


def _curves(selections: Sequence[SelectionRow]) -> Figure:
    figure = Figure((PHONE, 2.6), layout="constrained")
    axes, count = figure.subplots(), len(selections[0].curve)
    lines = ("addition", BLUE, "-"), ("ablation", ORANGE, "--")
    for row, (name, colour, dashes) in zip(selections, lines, strict=True):
        values = [100 * value for _, value in row.curve]
        sizes = range(1, len(values) + 1) if name == "addition" else range(len(values), 0, -1)
        axes.plot(sizes, values, dashes, color=colour, label=name)
        axes.plot(len(row.chosen.heads), 100 * row.best, "o", color=colour)
        count = max(count, len(values) + 1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(
        xlabel="heads",
        ylabel=f"{selections[0].chosen.objective.replace('f1', 'F1')} (%)",
        xlim=(0, count),
    )
    figure.legend(loc="outside upper center", ncols=2)
    return figure
