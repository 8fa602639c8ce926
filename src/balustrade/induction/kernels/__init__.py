"""Tree extraction, compiled. Eq. 1 to 4 here must agree with `equations` on every tree.

A chart is a flat array of spans, ordered by length and then by first position (see `chart.cell`).
"""
