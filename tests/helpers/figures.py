"""Checks that a figure's text can be read."""

from io import BytesIO
from itertools import combinations

import pytest
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from balustrade.reporting import canvas


def labels(figure):
    """Each text that is really saved, with its box in pixels."""
    drawn, draw = [], Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            drawn.append((text.get_text(), text.get_window_extent(renderer).frozen()))
        draw(text, renderer)

    canvas.lay_out(figure)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.savefig(BytesIO(), format="raw", dpi=canvas.DPI, bbox_inches=canvas.extent(figure))
    return drawn


def assert_legible(name, figure):
    found = labels(figure)
    page = canvas.extent(figure).transformed(Affine2D().scale(canvas.DPI)).padded(0.5)
    assert found
    outside = [t for t, box in found if not (page.contains(*box.min) and page.contains(*box.max))]
    overlapping = [(a, b) for (a, one), (b, other) in combinations(found, 2) if one.overlaps(other)]
    assert (name, outside, overlapping) == (name, [], [])
    return {text for text, _ in found}
