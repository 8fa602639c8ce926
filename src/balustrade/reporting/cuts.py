"""The table, the figure and the sentence that say what cutting arcs costs a model."""

from collections.abc import Iterator, Sequence
from math import nan

from matplotlib.figure import Figure

from balustrade.interventions.cuts import CutEffect, Cuts
from balustrade.reporting.canvas import GREY, ORANGE, PHONE, ROW, Captioned, titled
from balustrade.reporting.names import reader_title, system_title
from balustrade.reporting.tables import Line, Table, cells, frame_of
from balustrade.scoring.bootstrap import FEWEST_SENTENCES
from balustrade.study.subjects import System
from balustrade.study.trials import CutRow, cuts_by_system

KEYS = ["language", "system", "arcs"]
COLUMNS = {
    "language": "{language}",
    "system": "{_system}",
    "arcs": "{_arcs}",
    "cuts": "{cuts}",
    "arcs cut": "{masked:.3f}",
    "controls cut": "{matched:.3f}",
    "difference": "{_difference}",
    "p": "{_p}",
}
TITLE = "What a model loses when attention is cut along arcs, in nats a cut."
NOTE = (
    "An arc's control is a pair of unrelated words, as far apart and of the same kinds. The 95% "
    "intervals and p of relations and lengths are corrected for their number."
)


def cuts_table(rows: Sequence[CutRow]) -> Table:
    tests = cuts_by_system(rows)
    lines = [
        _line(system, name, effect, cuts)
        for system, cuts in tests.items()
        for name, effect in cuts.effects.items()
    ]
    conditions = (
        f"{reader_title(system)}: {cuts.sentences:,} sentences of {cuts.conditions.reference}. "
        + left_out(cuts)
        for system, cuts in tests.items()
    )
    note = " ".join([NOTE, *conditions])
    return Table(frame_of(lines, KEYS), TITLE, cells(lines, COLUMNS), len(KEYS), note)


def _line(system: System, name: str, effect: CutEffect, cuts: Cuts) -> Line:
    low, high = effect.interval or (nan, nan)
    return {
        **dict(zip(KEYS, (system.language, system.name, name), strict=True)),
        "cuts": effect.arcs,
        "masked": effect.masked,
        "matched": effect.matched,
        "difference": effect.difference,
        "difference_low": low,
        "difference_high": high,
        "p_value": effect.p_value or nan,
        "sentences": cuts.sentences,
        "_system": system_title(system),
        "_arcs": arcs_title(name),
        "_difference": effect.show_difference(),
        "_p": effect.show_p_value(),
    }


def arcs_title(name: str) -> str:
    return "all cut arcs" if name == "all arcs" else name


def left_out(cuts: Cuts) -> str:
    """Say which of the treebank's arcs were not cut."""
    short, shortest = cuts.conditions.too_short, cuts.conditions.shortest
    total = cuts.overall.arcs + cuts.unmatched + short
    return (
        f"Of {total:,} arcs, {cuts.overall.arcs:,} were cut: {short / total:.0%} join words under "
        f"{shortest} places apart, and {cuts.unmatched / total:.0%} have no control."
    )


def cuts_answer(model: str, cuts: Cuts) -> str:
    """Say whether the model uses the syntax."""
    effect = cuts.overall
    if effect.interval is None:
        why = f"under {FEWEST_SENTENCES} sentences had an arc to cut"
        return f"Whether {model} uses the syntax is unknown: {why}."
    finding = f"This test does not show that {model} relies on attention between related words"
    if effect.significant:
        how = "more" if effect.difference > 0 else "less"
        finding = f"{model} relies {how} on attention between related words than between others"
    alike = "similar" if cuts.conditions.matched_by_tags else "equally distant"
    low, high = effect.interval
    return (
        f"{finding}. Blocking the attention between a word and its syntactic head raises the "
        f"model's loss by {effect.masked:z.2f} nats. Blocking it between two {alike} but "
        f"unrelated words, as a control, raises it by {effect.matched:z.2f} (the difference's 95% "
        f"interval is {low:z.2f} to {high:z.2f}, over {cuts.sentences:,} sentences). "
        + left_out(cuts)
    )


CAPTION = (
    "The cost of cutting attention along arcs. Each point is how much more the model loses when an "
    "arc is cut than when a similar pair of unrelated words is, with its 95% interval. A filled "
    "point differs from 0."
)


def cuts_figures(rows: Sequence[CutRow]) -> Iterator[Captioned]:
    """Yield a figure for each system that was cut."""
    for system, cuts in cuts_by_system(rows).items():
        name = f"cuts.{system.language}.{system.name}"
        yield name, cuts_figure(reader_title(system), cuts), f"{CAPTION} {left_out(cuts)}"


def cuts_figure(model: str, cuts: Cuts) -> Figure:
    """Draw a row for all arcs, for each relation and for each range of lengths."""
    effects = cuts.effects
    # Half a row sets the relations apart, and another the lengths.
    heights = [0, *(1.5 + row for row in range(len(cuts.relations)))]
    heights += [heights[-1] + 1.5 + row for row in range(len(cuts.lengths))]
    figure = Figure((PHONE, 1.2 + ROW * heights[-1]), layout="constrained")
    axes = figure.subplots()
    axes.axvline(0, color="black", linewidth=0.8)
    for height, effect in zip(heights, effects.values(), strict=True):
        colour = ORANGE if effect.significant else GREY
        if effect.interval:
            axes.plot(effect.interval, [height, height], color=colour, linewidth=1.2)
        face = colour if effect.significant else "white"
        axes.plot(effect.difference, height, "o", color=colour, markerfacecolor=face, markersize=5)
    axes.set_yticks(
        heights, [f"{arcs_title(name)} ({each.arcs})" for name, each in effects.items()]
    )
    axes.set_ylim(heights[-1] + 0.8, -0.8)
    axes.set_xlabel("extra loss, in nats a cut:\narcs minus like pairs of words")
    axes.tick_params(left=False)
    axes.locator_params("x", nbins=5)
    axes.spines["left"].set_visible(False)
    axes.set_ylabel("arcs cut")
    return titled(figure, f"Cutting attention along arcs in {model}: {cuts.sentences} sentences")
