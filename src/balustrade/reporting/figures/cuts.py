"""The figure of the cuts."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from balustrade.masking.cuts import Cuts
from balustrade.reporting.figures.canvas import GREY, ORANGE, PHONE, ROW, Captioned, titled
from balustrade.reporting.names import reader_title
from balustrade.reporting.tables.cuts import arcs_title, left_out
from balustrade.results.trials import CutRow, cuts_by_system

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
