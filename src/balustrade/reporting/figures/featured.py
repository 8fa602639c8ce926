"""One system's figures for the method and protocol that the config names, beside the paper's."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from balustrade.induction.methods import find_method
from balustrade.induction.parser import Parser, as_spans
from balustrade.reporting.figures.canvas import Captioned, titled
from balustrade.reporting.figures.layers import by_layer, head_map
from balustrade.reporting.figures.system import CROSSING, beside_reference, leaf_labels
from balustrade.reporting.names import method_title, reader_title, under
from balustrade.reporting.tables.columns import references_note
from balustrade.reporting.tables.layers import blind_note, chosen_for
from balustrade.results.rows import ChosenHeads, HeadsRow, Profile, ScoreRow
from balustrade.results.study import Study


def featured_figures(
    study: Study,
    sentences: Sequence[int],
    row: HeadsRow,
    twin: HeadsRow,
    heldout: Sequence[ScoreRow],
) -> Iterator[Captioned]:
    """`sentences` count the scored ones from 1. `twin` is of the untrained model."""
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
        yield from _trees(study, sentences, profile, chosen)
    ways = ", and by ".join(
        f"{under(each.method, each.protocol)} (baseline: {method_title(each.baseline)})"
        for each in profiles
    )
    caption = (
        f"F1 by layer, by {ways}. Bands are 95% intervals. The best head is the best on these very "
        f"sentences. {notes}"
    )
    yield "layers", titled(by_layer(profiles, untrained), f"{model}: F1 by layer"), caption


def _trees(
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
