"""The figure of the report's first screen: each way of reading the attention, on one scale."""

from collections.abc import Iterator, Sequence

from matplotlib.figure import Figure

from balustrade.fitting.kinds import NO_TREES, PROBE
from balustrade.reporting.figures.canvas import BLUE, GREY, ORANGE, Captioned, inches
from balustrade.reporting.names import protocol_title, reader_title
from balustrade.results.answers import PAPERS_METHOD, answers, fullest
from balustrade.results.rows import ALL_HEADS, ParserRow, ScoreRow
from balustrade.results.verdicts import twin_of

BASELINE, TWIN, CEILING = "strongest baseline", "untrained twin", "ceiling"
# Each one's marker, its colour, and its height within a row, so that none hides another.
STYLES = {
    BASELINE: ("s", "black", 0.0),
    TWIN: ("X", GREY, 0.3),
    PAPERS_METHOD: ("^", ORANGE, -0.3),
    NO_TREES: ("o", "#009e73", -0.12),
    PROBE: ("D", BLUE, 0.14),
    CEILING: ("|", "black", 0.0),
}
# With more rows than these, there is no room for the numbers.
FEW_ROWS = 4

Marks = dict[str, float]


def answer_figures(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> Iterator[Captioned]:
    if tracks := dict(_fitted_tracks(scores, fitted)):
        caption = (
            "A row's scores are on the same held-out sentences, with words as leaves. The twin is "
            "read by a probe of its own."
        )
        if any(row.protocol.arcs for row in fitted):
            caption += " Dependencies are scored by UAS."
    else:
        tracks = dict(_paper_tracks(scores))
        caption = f"Under {protocol_title(scores[0].protocol)}."
    yield "answer", _draw(tracks), caption


def _fitted_tracks(
    scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]
) -> Iterator[tuple[str, Marks]]:
    shown = fullest(fitted)
    for answer in answers(scores, fitted):
        rows = [row for row in shown if row.system == answer.system]
        for probe in (row for row in rows if row.kind == PROBE):
            own = {row.kind: row.score.value for row in rows if row.protocol == probe.protocol}
            marks = {BASELINE: probe.test.baseline_score}
            if twin := twin_of(probe, fitted):
                marks[TWIN] = twin.score.value
            if not probe.protocol.arcs:
                marks[PAPERS_METHOD] = own[ALL_HEADS]
            marks |= {NO_TREES: own[NO_TREES], PROBE: own[PROBE], CEILING: probe.ceiling}
            what = "dependencies" if probe.protocol.arcs else "phrases"
            yield f"{reader_title(answer.system)}, {what}", marks


def _paper_tracks(scores: Sequence[ScoreRow]) -> Iterator[tuple[str, Marks]]:
    rows = [r for r in scores if r.by_the_papers_method and r.protocol == scores[0].protocol]
    f1 = {(row.system.language, row.system.name): row.f1.value for row in rows}
    for row in rows:
        if row.system.role == "main" and row.test:
            twin = f1[row.system.language, row.system.untrained]
            marks = {BASELINE: row.test.baseline_score, TWIN: twin, PAPERS_METHOD: row.f1.value}
            yield reader_title(row.system), marks | {CEILING: row.ceiling}


def _draw(tracks: dict[str, Marks]) -> Figure:
    roomy = len(tracks) <= FEW_ROWS
    labels = [title.replace(", ", ",\n") if roomy else title for title in tracks]
    widest = inches(line for label in labels for line in label.split("\n"))
    height = 0.95 + len(tracks) * (0.75 if roomy else 0.27)
    figure = Figure((3.6 + widest, height), layout="constrained")
    axes, legend = figure.subplots(), {}
    for row, marks in enumerate(tracks.values()):
        axes.barh(row, 100 * marks[CEILING], 0.84, color="#f0f0f0")
        for name, value in marks.items():
            marker, colour, lift = STYLES[name]
            x, y, size = 100 * value, row + lift, 12 if name == CEILING else 5
            (legend[name],) = axes.plot(x, y, marker, color=colour, markersize=size, clip_on=False)
            if roomy:
                side, step = ("right", -5) if name in (BASELINE, PROBE) else ("left", 5)
                place = {"xytext": (step, 0), "textcoords": "offset points", "color": colour}
                axes.annotate(f"{x:.1f}", (x, y), ha=side, va="center", **place)  # type: ignore[arg-type]
    measure = (
        "F1, or UAS for dependencies" if any("dependencies" in each for each in tracks) else "F1"
    )
    axes.set_yticks(range(len(tracks)), labels)
    axes.set(xlim=(0, 100), ylim=(len(tracks) - 0.5, -0.5), xlabel=f"{measure} (%)")
    names = [name for name in STYLES if name in legend]
    figure.legend([legend[name] for name in names], names, loc="outside upper center", ncols=3)
    return figure
