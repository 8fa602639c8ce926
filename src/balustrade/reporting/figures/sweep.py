"""The figure that compares the variants of a sweep."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from balustrade.reporting.figures.canvas import BLUE, GREY, PANEL, Captioned, inches, titled
from balustrade.reporting.names import THEIR_METHOD, reader_title
from balustrade.reporting.tables.sweep import Comparison, comparisons
from balustrade.results.rows import Variant

CAPTION = (
    f"F1 of {THEIR_METHOD} with all heads for each variant of the sweep, with 95% intervals. "
    "Each label gives the share of words that are split, and of sentences that are from the "
    "training corpus's held-out part."
)


def sweep_figure(variants: Sequence[Variant]) -> Captioned:
    """Draw a panel for each protocol, and in it a row for each system and variant."""
    compared = comparisons(variants)
    protocols = list(dict.fromkeys(each.trained.protocol for each in compared))
    labels: dict[tuple[str, str, str], str] = {}
    for each in compared:
        labels.setdefault(_key(each), _label(each))
    size = inches(labels.values()) + 0.5 + PANEL * len(protocols), 1.2 + 0.25 * len(labels)
    figure, legend = Figure(size, layout="constrained"), {}
    panels = figure.subplots(1, len(protocols), squeeze=False, sharey=True)[0]
    for each in compared:
        row, y = each.trained, list(labels).index(_key(each))
        axes = panels[protocols.index(row.protocol)]
        axes.plot([100 * row.f1.low, 100 * row.f1.high], [y, y], color=BLUE, linewidth=1)
        (legend["trained"],) = axes.plot(100 * row.f1.value, y, "o", color=BLUE, markersize=4)
        (legend["untrained"],) = axes.plot(
            100 * each.untrained.f1.value, y, "o", color=GREY, markersize=4, fillstyle="none"
        )
        if row.test:
            (legend["strongest baseline"],) = axes.plot(
                100 * row.test.baseline_score, y, "|", color="black", markersize=10
            )
        axes.set(title=row.protocol.name, xlabel="F1 (%)")
    panels[0].set_yticks(range(len(labels)), labels.values())
    panels[0].set_ylim(len(labels) - 0.5, -0.5)
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=3)
    return "sweep", titled(figure, f"{THEIR_METHOD}, with all heads"), CAPTION


def _key(each: Comparison) -> tuple[str, str, str]:
    return each.trained.system.language, each.trained.system.name, each.variant


def _label(each: Comparison) -> str:
    row, system = each.trained, reader_title(each.trained.system)
    if row.in_corpus is None:
        return f"{system}, {each.variant} ({row.split_words:.1%} split)"
    shares = f"{row.split_words:.1%} split, {row.in_corpus:.0%} in corpus"
    return f"{system}, {each.variant} ({shares})"
