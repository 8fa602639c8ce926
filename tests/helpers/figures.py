"""Checks that a figure's text can be read."""

from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from balustrade.reporting.figures import canvas


def labels(figure):
    """Each text that is really drawn, with its box in pixels."""
    drawn, draw = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            drawn.append((text.get_text(), text.get_window_extent(renderer).frozen()))
        draw(text, renderer)

    figure.set_dpi(canvas.DPI)
    FigureCanvasAgg(figure).draw()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.set_layout_engine("none")
        figure.canvas.draw()
    return drawn


def assert_legible(name, figure):
    found, page = (
        labels(figure),
        canvas.extent(figure).transformed(figure.dpi_scale_trans).padded(0.5),
    )
    assert found
    outside = [t for t, box in found if not (page.contains(*box.min) and page.contains(*box.max))]
    overlapping = [(a, b) for (a, one), (b, other) in combinations(found, 2) if one.overlaps(other)]
    assert (name, outside, overlapping) == (name, [], [])
    return {text for text, _ in found}
