"""One system's figures: its attention and trees on chosen sentences, and its head selection."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from balustrade.attention.heads import Head, matching_heads
from balustrade.attention.source import ModelAttention
from balustrade.induction.baselines import lbal, rbal
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.methods import find_method
from balustrade.induction.parser import Parser, as_spans
from balustrade.reporting import drawing
from balustrade.reporting.canvas import BLUE, ORANGE, PHONE, Captioned, titled
from balustrade.reporting.columns import references_note
from balustrade.reporting.drawing import Drawing, crossing, two_trees
from balustrade.reporting.layers import blind_note, by_layer, chosen_for, head_map
from balustrade.reporting.names import (
    PAPERS_WAY,
    THEIR_METHOD,
    listed,
    method_title,
    reader_title,
    under,
)
from balustrade.reporting.subwords import readable_subwords
from balustrade.scoring.gold import GoldSentence
from balustrade.scoring.patterns import CLASSES, HeadPatterns, Patterns
from balustrade.study.measuring import Study
from balustrade.study.rows import ChosenHeads, HeadsRow, Profile, ScoreRow, SelectionRow
from balustrade.treebanks.reference import Span

log = logging.getLogger(__name__)

BALUSTRADES, PATTERNS, BARS = 3, 6, "balustrade"
# The first page's sentence is among so many first ones, and has so many subwords.
# With 16 leaves, the two balanced trees of Figure 2 would be the same.
CANDIDATES, EXAMPLE_LEAVES = 1000, range(10, 16)
CROSSING = "Dashed phrases, marked ×, cross a phrase of the {}."


def system_figures(
    source: ModelAttention,
    gold: Iterable[GoldSentence],
    sentences: Sequence[int],
    heads: Sequence[str],
    selections: Sequence[SelectionRow],
    patterns: HeadsRow,
) -> Iterator[Captioned]:
    """Yield the figures of some sentences, which count from 1, and those of head selection.

    `selections` has the row of head addition, and then that of ablation.
    """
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
            yield f"sentence{number}.{name}", _titled(figure, model, number, caption), caption
    count = selections[0].chosen.selected_on
    caption = (
        f"The objective on the {count:,} sentences that chose the heads, by {PAPERS_WAY}. "
        "Dots mark the sets kept: the best within `selection.max_heads`, if that is set."
    )
    figure = titled(_curves(selections), f"{model}: choosing heads for {THEIR_METHOD}")
    yield "selection", figure, caption
    caption = (
        f"Each head's own F1 in percent, by {PAPERS_WAY}. Addition chose those in frames. "
        f"{references_note([patterns])}"
    )
    figure = head_map(patterns.profiles[0], selections[0].chosen.heads)
    yield "heads", titled(figure, f"{model}: each head's own F1 (%)"), caption


def _titled(figure: Figure, model: str, number: int, caption: str) -> Figure:
    what = caption[0].lower() + caption[1:].partition(". ")[0]
    return titled(figure, f"{model}, sentence {number}: {what}")


def example_figures(
    source: ModelAttention, gold: Iterable[GoldSentence], row: HeadsRow
) -> Iterator[Captioned]:
    """Yield the first page's figures, all of one short sentence in which balusters are clear.

    How good its trees are plays no part in the choice.
    """
    early = list(enumerate(islice(gold, CANDIDATES), 1))
    fitting = [each for each in early if len(each[1].leaves) in EXAMPLE_LEAVES]
    nearest = min(early, key=lambda each: abs(len(each[1].leaves) - EXAMPLE_LEAVES.start))

    def clarity(each: tuple[int, GoldSentence]) -> float:
        """Rate a sentence. Balusters inside a word show little, so few split words is better."""
        sentence, whole = each[1], 1 - each[1].words_split / each[1].words_read
        return whole**2 * sum(map(_clarity, _clearest(source, sentence)))

    number, sentence = max(fitting or [nearest], key=clarity)
    figures = [_patterns(source, sentence, row), *_trees(source, sentence)]
    if heads := [each.head for each in _clearest(source, sentence)]:
        name, figure, caption = _balustrades(source, sentence, heads)
        chosen = "This sentence and these heads were chosen for their unusually clear balusters."
        figures.append((name, figure, f"{caption} {chosen}"))
    for name, figure, caption in figures:
        yield f"example.{name}", _titled(figure, reader_title(row.system), number, caption), caption


def _in_sentence(source: ModelAttention, gold: GoldSentence) -> list[HeadPatterns]:
    """Return each head's class and measures in this one sentence, with one more measure.

    `one_column` is the share of the rows that peak in the head's favourite column.
    """
    read = source.sentence(gold.index), source.attention(gold.index)
    heads = Patterns.of([read], source.layer_numbers).heads()
    peaks = read[1].argmax(axis=-1).reshape(len(heads), -1)
    shares = (np.bincount(columns).max() / len(columns) for columns in peaks)
    pairs = zip(heads, shares, strict=True)
    return [replace(each, measures=each.measures | {"one_column": share}) for each, share in pairs]


def _clarity(head: HeadPatterns) -> float:
    """Rate a head: a clear balustrade is sharp, with most rows in balusters, in many columns."""
    sharp, covered, alike = (head.measures[k] for k in ("peakedness", "balustrade", "one_column"))
    return sharp * covered * (1 - alike) ** 2 if head.kind == BARS else sharp


def _clearest(source: ModelAttention, gold: GoldSentence) -> list[HeadPatterns]:
    """Return the few heads that are the clearest balustrades in this sentence."""
    found = (each for each in _in_sentence(source, gold) if each.kind == BARS)
    return sorted(found, key=_clarity, reverse=True)[:BALUSTRADES]


def _patterns(source: ModelAttention, gold: GoldSentence, row: HeadsRow) -> Captioned:
    """Draw the clearest head of each class, and then the next clearest, as the paper's Figure 1.

    A head is labelled by what it does in this sentence. Those that usually do that come first.
    """
    usual = {each.head: each.kind for each in row.heads}
    own = {each.head: each for each in _in_sentence(source, gold)}
    ranks, seen = {}, Counter[str]()
    for each in sorted(own.values(), key=lambda h: (h.kind != usual[h.head], -_clarity(h))):
        ranks[each.head] = seen[each.kind], each.kind != BARS, CLASSES.index(each.kind)
        seen[each.kind] += 1
    matrices = dict(zip(source.heads, source.matrices(gold.index), strict=True))
    chosen = sorted(ranks, key=ranks.__getitem__)[:PATTERNS]
    chosen.sort(key=lambda head: ranks[head][1:])
    named = {f"{h}: {own[h].kind.replace('none', 'other')}": matrices[h] for h in chosen}
    bars = (
        "In a balustrade, the upright bars are balusters."
        if seen[BARS]
        else "None is a balustrade."
    )
    caption = f"Heads of the patterns that occur in this sentence. {bars} {drawing.GREYS}"
    return "patterns", drawing.heatmaps(named, leaf_labels(source, gold)), caption


def sentence_figures(
    source: ModelAttention, gold: GoldSentence, single: Sequence[Head], together: Sequence[Head]
) -> Iterator[Captioned]:
    """Yield a heatmap for each of the `single` heads, and the tree of the first few `together`."""
    tokens = leaf_labels(source, gold)
    matrices = dict(zip(source.heads, source.matrices(gold.index), strict=True))
    for head in single:
        caption = f"The attention of {head}. {drawing.GREYS}"
        yield str(head), drawing.heatmaps({str(head): matrices[head]}, tokens), caption
    yield _balustrades(source, gold, together[:BALUSTRADES])
    figure = drawing.sheet(source.attention(gold.index), source.heads)
    words = " ".join(source.sentence(gold.index).words)
    yield "sheet", figure, f"The attention of all heads. The sentence is: {words}"
    yield from _trees(source, gold)


def _spans(source: ModelAttention, gold: GoldSentence, heads: Sequence[Head] = ()) -> list[Span]:
    attention = SentenceAttention(source, gold.index, gold.leaves)
    return as_spans(Parser(heads=tuple(heads) or None).tree(attention))


def _balustrades(source: ModelAttention, gold: GoldSentence, heads: Sequence[Head]) -> Captioned:
    matrices = dict(zip(source.heads, source.matrices(gold.index), strict=True))
    spans = _spans(source, gold, heads)
    tree = Drawing("their tree", spans, crossing(spans, as_spans(gold.reference)))
    named = {str(head): matrices[head] for head in heads}
    caption = (
        f"The attention of {listed([*named])}, and the tree that it gives. Each outline is a "
        "baluster: neighbouring rows that attend most to one column. They are read as a phrase."
    )
    if tree.crossing:
        caption += f" {CROSSING.format('reference')}"
    return "balustrades", drawing.balustrades(named, leaf_labels(source, gold), tree), caption


def _trees(source: ModelAttention, gold: GoldSentence) -> Iterator[Captioned]:
    tokens = leaf_labels(source, gold)
    caption = f"The tree from all heads, and the reference. It was read by {THEIR_METHOD}. "
    figure = beside_reference(tokens, _spans(source, gold), gold)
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


def featured_figures(
    study: Study,
    sentences: Sequence[int],
    row: HeadsRow,
    twin: HeadsRow,
    heldout: Sequence[ScoreRow],
) -> Iterator[Captioned]:
    """Yield the figures for the config's `figures.method`. `twin` is the untrained model's row."""
    notes = f"{blind_note([row])} {references_note([row])}".strip()
    model = reader_title(row.system)
    pairs = zip(row.profiles, twin.profiles, strict=True)
    profiles, untrained = zip(*(each for each in pairs if not each[0].blind), strict=True)
    for profile in profiles[1:]:
        chosen = chosen_for(row, profile, heldout)
        frames = " Addition chose those in frames." if chosen else ""
        caption = f"Each head's own F1 in percent, by {under(profile.method, profile.protocol)}."
        figure = head_map(profile, chosen.heads if chosen else ())
        titled(figure, f"{model}: each head's own F1 (%)")
        yield f"heads.{_suffix(profile)}", figure, f"{caption}{frames} {notes}"
        yield from _featured_trees(study, sentences, profile, chosen)
    ways = ", and by ".join(
        f"{under(each.method, each.protocol)} (baseline: {method_title(each.baseline)})"
        for each in profiles
    )
    caption = (
        f"F1 by layer, by {ways}. Bands are 95% intervals. The best head is the best on these very "
        f"sentences. {notes}"
    )
    yield "layers", titled(by_layer(profiles, untrained), f"{model}: F1 by layer"), caption


def _featured_trees(
    study: Study, sentences: Sequence[int], profile: Profile, chosen: ChosenHeads | None
) -> Iterator[Captioned]:
    """Yield each sentence's tree from the chosen heads, or else from the best single head."""
    heads = chosen.heads if chosen else (profile.best_head()[0],)
    scorer = study.scorer(profile.protocol)
    parser = Parser(find_method(profile.method), profile.protocol, heads)
    indices = [gold.index for gold in islice(study.scorer().gold(), max(sentences, default=0))]
    # This protocol may skip a sentence that the paper's scores.
    early = takewhile(lambda gold: gold.index <= max(indices, default=-1), scorer.gold())
    scored = {gold.index: (place, gold) for place, gold in enumerate(early)}
    for number in sentences:
        if indices[number - 1] not in scored:
            continue
        place, gold = scored[indices[number - 1]]
        spans = as_spans(parser.tree(scorer.attention(gold)))
        figure = beside_reference(leaf_labels(study.source.members[0], gold), spans, gold)
        way = under(profile.method, profile.protocol)
        titled(figure, f"{reader_title(study.system)}, sentence {number}: the tree by {way}")
        seen = "among" if not chosen or place < chosen.selected_on else "not among"
        caption = (
            f"Sentence {number}. The tree from {', '.join(map(str, heads))} by "
            f"{way}, and the reference. The sentence was "
            f"{seen} those that chose the heads. {CROSSING.format('other tree')}"
        )
        yield f"sentence{number}.tree.{_suffix(profile)}", figure, caption


def _suffix(profile: Profile) -> str:
    return f"{profile.method}.{profile.protocol.name}".replace(":", ".")
