"""The tables and figures of the verdicts: a probe beside its rivals, by layer and construction."""

from collections.abc import Iterator, Sequence
from math import nan

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from balustrade.induction.protocols import TITLES
from balustrade.probes.kinds import PROBE
from balustrade.reporting.canvas import (
    BLUE,
    GREY,
    ORANGE,
    PHONE,
    ROW,
    Captioned,
    panels,
    titled,
    wrapped,
)
from balustrade.reporting.columns import (
    INTERVALS,
    KEYS,
    MISSING,
    STAR,
    Line,
    conditions,
    contest_columns,
    counts,
    interval_format,
    measure_note,
    protocols_note,
    references_note,
    with_intervals,
)
from balustrade.reporting.drawing import ArcDrawing, Drawing, crossing, two_trees
from balustrade.reporting.names import THEIR_METHOD, method_title, reader_title, rival_title
from balustrade.reporting.tables import Table, frame_of
from balustrade.study.answers import (
    PAPERS_METHOD,
    Answer,
    Claim,
    Finding,
    Gap,
    answers,
    construction_gaps,
    frequent,
    fullest,
    layer_gaps,
)
from balustrade.study.rivals import CONTEXT_FREE, DISTANCE, TWIN, judge_parser
from balustrade.study.rows import BASELINE, Example, ParserRow, ProbeRow, ScoreRow


def verdicts_table(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> Table:
    found = answers(scores, fitted)
    lines = [_verdict_line(answer) for answer in found]
    columns = {
        "probe": "{score:.1f}",
        "baseline": "{baseline:.1f}",
        "untrained": "{untrained:.1f}",
        "distance": "{distance:.1f}",
        "context-free": "{context_free:.1f}",
        "lead": interval_format("margin"),
        "ceiling": "{ceiling:.1f}",
    }
    shown, judged = [], [each for each in found if each.is_judged]
    for answer, line in zip(found, lines, strict=True):
        if answer.is_judged:
            cells = {"system": reader_title(answer.system), "verdict": answer.verdict}
            cells["strongest rival"] = rival_title(str(line["rival"] or "n/a"))
            numbers = {title: form.format_map(line) for title, form in columns.items()}
            shown.append(cells | {k: "n/a" if "nan" in v else v for k, v in numbers.items()})
    rivals = dict.fromkeys(each.probe.contest.strongest().name for each in judged if each.probe)
    strongest = f", {rival_title(*rivals)}" if len(rivals) == 1 else ""
    rows = [each.measured for each in judged]
    note = (
        f"The lead is over the strongest rival{strongest}. {measure_note(rows)} {INTERVALS} "
        f"{references_note(rows)}"
    )
    title = "A probe on each model's attention, against its rivals."
    return Table(pd.DataFrame(lines), title, pd.DataFrame(shown), 3, note)


def _verdict_line(answer: Answer) -> Line:
    system, probe, summary = answer.system, answer.probe, answer.summary()
    line: Line = {"language": system.language, "system": system.name, "role": system.role}
    line |= {"protocol": summary["protocol"], "verdict": answer.verdict}
    line |= with_intervals(score=probe.score if probe else MISSING)
    for name, score in (summary["rivals"] | {"ceiling": summary["ceiling"]}).items():
        line[name.replace("-", "_")] = nan if score is None else 100 * score
    line["rival"] = summary["rival"]
    line |= with_intervals(margin=probe.contest.strongest().margin if probe else MISSING)
    line |= {"sentences": answer.measured.sentences} | conditions(answer.measured)
    return line | {"fitted_on": probe.trees if probe else 0}


def answers_table(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> Table:
    lines: list[Line] = []
    shown = []
    main = (answer for answer in answers(scores, fitted) if answer.system.role == "main")
    claims = [claim for answer in main for claim in answer.claims]
    for claim in claims:
        row, contest, rival = claim.row, claim.contest, claim.contest.strongest()
        line: Line = {"language": row.system.language, "system": row.system.name}
        line |= {"protocol": row.protocol.name, "reading": claim.reading, "trees": claim.trees}
        line |= with_intervals(score=claim.score) | {"ceiling": 100 * row.ceiling}
        line |= contest_columns(contest) | {"sentences": contest.sentences} | conditions(row)
        lines.append(line)
        if row.blind:
            continue
        shown.append(
            {
                "system": reader_title(row.system),
                "protocol": row.protocol.name,
                "reading": THEIR_METHOD if claim.reading == PAPERS_METHOD else claim.reading,
                "strongest rival": f"{method_title(rival.name)} {100 * rival.score:.1f}",
                "score": interval_format("score").format_map(line),
                "margin": ("*" if contest.wins else "")
                + interval_format("margin").format_map(line),
                "ceiling": f"{100 * row.ceiling:.1f}",
                "sentences": f"{contest.sentences:,}",
            }
        )
    rows = [claim.row for claim in claims if not claim.row.blind]
    note = f"{measure_note(rows)} {STAR} {references_note(rows)}"
    title = "Each way to read trees from the attention, against its strongest rival."
    return Table(pd.DataFrame(lines), title, pd.DataFrame(shown), 4, note)


def _line(row: ProbeRow, names: Line, gap: Gap, own: str, rival: str) -> Line:
    """`own` and `rival` are the headings of the two scores."""
    system = row.system
    line: Line = {"language": system.language, "system": system.name, "protocol": row.protocol.name}
    scores = {own: gap.own, rival: gap.rival or MISSING, "lead": gap.lead or MISSING}
    return line | names | with_intervals(**scores) | conditions(row) | counts(row)


def _cells(row: ProbeRow, names: Line, gap: Gap, rival: str) -> Line:
    lead = interval_format("lead").format_map(with_intervals(lead=gap.lead or MISSING))
    return {
        "system": reader_title(row.system),
        **names,
        "probe": f"{100 * gap.own.value:.1f}",
        rival: f"{100 * gap.rival.value:.1f}" if gap.rival else "n/a",
        "lead": lead if gap.lead else "n/a",
    }


def probe_layers_table(probes: Sequence[ProbeRow]) -> Table:
    lines, shown = [], []
    for row in (row for row in probes if row.system.trained):
        for gap in layer_gaps(row, probes):
            lines.append(_line(row, {"layer": gap.name}, gap, "score", "context_free"))
            if row.system.role == "main":
                names: Line = {"protocol": row.protocol.name, "layer": gap.name}
                shown.append(_cells(row, names, gap, "context-free"))
    main = [row for row in probes if row.system.role == "main"]
    note = f"{measure_note(main)} {INTERVALS} {references_note(main)}"
    title = "A probe on each layer, beside one on the model with its context removed."
    frame = frame_of(lines, [*KEYS, "layer", "score", "context_free", "lead"])
    return Table(frame, title, pd.DataFrame(shown), 3, note)


def constructions_table(fitted: Sequence[ParserRow], probes: Sequence[ProbeRow]) -> Table:
    whole = {(row.system, row.protocol): row for row in fullest(fitted) if row.kind == PROBE}
    # People are shown what the first page speaks of: arcs where there are some, and else phrases.
    by_arcs = sorted(probes, key=lambda row: row.protocol.arcs)
    deciding = {row.system: row for row in by_arcs if row.system.role == "main"}
    lines, shown = [], []
    for row in (row for row in probes if row.system.trained):
        rival = judge_parser(whole[row.system, row.protocol], fitted).strongest().name
        gaps = list(construction_gaps(row, probes, rival))
        for kind, count, gap in gaps:
            names: Line = {"kind": kind, "name": gap.name, "count": count, "rival": rival}
            lines.append(_line(row, names, gap, "recall", "rival_recall"))
        for kind, count, gap in frequent(gaps) if deciding.get(row.system) is row else ():
            names = {"strongest rival": rival_title(rival), "of": f"{kind} {gap.name}"}
            shown.append(_cells(row, names | {"count": str(count)}, gap, "rival"))
    main = [*deciding.values()]
    note = f"{protocols_note(row.protocol for row in main)} {INTERVALS} {references_note(main)}"
    title = "The probe's recall of frequent constructions, beside its strongest rival's."
    frame = frame_of(lines, [*KEYS, "kind", "name", "count", "rival", "recall", "rival_recall"])
    return Table(frame, title, pd.DataFrame(shown), 3, note, "The TSV file has the rarer ones too.")


OWN = "own"
# Each bar's title and colour, from the top down.
BARS = {
    BASELINE: ("strongest baseline", "#555555"),
    TWIN: ("untrained twin", "#bbbbbb"),
    DISTANCE: ("distance alone", GREY),
    CONTEXT_FREE: ("context-free twin", ORANGE),
    OWN: ("the model", BLUE),
}
# With more models than these, each gets one row of marks and not a panel of bars.
FEW_MODELS = 2
MARKERS = dict(zip(BARS, "sXv^D", strict=True))


def answer_figures(found: Sequence[Finding]) -> Iterator[Captioned]:
    found = [each for each in found if each.answer.is_judged]
    if claims := [each.answer.probe or each.answer.claims[0] for each in found]:
        rows = [claim.row for claim in claims]
        caption = f"Each model beside its rivals. Lines are 95% intervals. {references_note(rows)}"
        yield "answer", _bars(claims) if len(claims) <= FEW_MODELS else _marks(claims), caption
    with_syntax = [each for each in found if each.answer.found_syntax]
    if shown := [each for each in with_syntax if each.layers]:
        caption = (
            "A probe on each layer alone. Bands are 95% intervals. The twin is the same model with "
            "its context removed. Its later layers were never trained on such input."
        )
        yield "probe_layers", _layers(shown), caption
    if shown := [each for each in with_syntax if each.constructions]:
        caption = (
            "The probe's recall of frequent constructions. The further its diamond is to the right "
            "of its strongest rival, the more the attention adds."
        )
        yield "constructions", _constructions(shown), caption
    for number, each in enumerate(found, 1):
        if each.example:
            model, arcs = reader_title(each.answer.system), each.answer.measured.protocol.arcs
            wrong = (
                "arcs that the reference lacks" if arcs else "phrases that cross the other tree's"
            )
            caption = (
                f"A short held-out sentence, as the probe reads it from {model}. × marks {wrong}."
            )
            figure = titled(_example(each.example, arcs), f"{model}: a probe's tree")
            yield f"example-{number}", figure, caption


def _percentages(claim: Claim) -> dict[str, tuple[float, float, float]]:
    """Return the score and the interval's two ends, of the model and of each rival."""
    scores = {name: rival.estimate for name, rival in claim.contest.rivals.items()}
    scores[OWN] = claim.score
    shown = ((name, scores[name]) for name in BARS if name in scores)
    return {name: (100 * each.value, 100 * each.low, 100 * each.high) for name, each in shown}


def _measure(claims: Sequence[Claim]) -> str:
    titles = dict.fromkeys(TITLES[claim.row.protocol.headline] for claim in claims)
    return f"{' or '.join(titles)} of {'a probe' if claims[0].trees else THEIR_METHOD} (%)"


def _bars(claims: Sequence[Claim]) -> Figure:
    titles = [wrapped(reader_title(claim.row.system), 2.8) for claim in claims]
    figure = Figure((PHONE, 0.3 + 1.7 * len(claims)), layout="constrained")
    for place, claim in enumerate(claims):
        axes, shown = figure.add_subplot(len(claims), 1, place + 1), _percentages(claim)
        names, colours = zip(*(BARS[name] for name in shown), strict=True)
        values, low, high = np.transpose([*shown.values()])
        axes.barh(names, values, 0.7, color=colours)
        axes.hlines(names, low, high, color="black", lw=1.2)
        for row, (name, (value, start, end)) in enumerate(shown.items()):
            inside = start > 14
            colour = "white" if inside and name != TWIN else "black"
            axes.text(1.5 if inside else end + 1, row, f"{value:.1f}", va="center", color=colour)
        ceiling = 100 * claim.row.ceiling
        axes.axvline(ceiling, color="black", linestyle=":", lw=1)
        label = f"{_measure([claim])}\ndotted: the best possible, {ceiling:.1f}"
        axes.set(title=titles[place], xlim=(0, 100), xlabel=label)
        axes.invert_yaxis()
    return figure


def _marks(claims: Sequence[Claim]) -> Figure:
    titles = [wrapped(reader_title(claim.row.system), 1.7) for claim in claims]
    lines = max(2, *(len(title.splitlines()) for title in titles))
    figure = Figure((PHONE, 1.1 + ROW * lines * len(claims)), layout="constrained")
    axes, legend = figure.subplots(), {}
    for row, claim in enumerate(claims):
        ceiling = axes.barh(row, 100 * claim.row.ceiling, 0.84, color="#f0f0f0")
        for name, (value, low, high) in _percentages(claim).items():
            title, colour = BARS[name]
            lift = 0.13 * ([*BARS].index(name) - 2)  # so that no mark hides another
            axes.hlines(row + lift, low, high, color=colour, lw=1)
            (legend[title],) = axes.plot(value, row + lift, MARKERS[name], color=colour, ms=4.5)
    axes.set_yticks(range(len(claims)), titles)
    axes.set(xlim=(0, 100), ylim=(len(claims) - 0.5, -0.5), xlabel=_measure(claims))
    handles, labels = [*legend.values(), ceiling[0]], [*legend, "up to the best possible"]
    figure.legend(handles, labels, loc="outside upper center", ncols=2)
    return figure


def _panels(found: Sequence[Finding], height: float) -> tuple[Figure, list[Axes]]:
    """Return a panel for each model, two in a row."""
    figure, all_axes = panels(len(found), height, PHONE / 2, across=2)
    for axes, each in zip(all_axes, found, strict=True):
        room = PHONE / min(len(found), 2) - 0.7
        axes.set_title(wrapped(reader_title(each.answer.system), room))
    return figure, all_axes


def _layers(found: Sequence[Finding]) -> Figure:
    (figure, all_axes), legend = _panels(found, 2 if len(found) == 1 else 1.4), {}
    for axes, each in zip(all_axes, found, strict=True):
        gaps, row = each.layers, each.answer.measured
        lines = {OWN: [g.own for g in gaps], CONTEXT_FREE: [g.rival for g in gaps if g.rival]}
        for name, points in lines.items():
            if points:
                (title, colour), x = BARS[name], range(len(points))
                y, low, high = 100 * np.transpose([(p.value, *p.interval) for p in points])
                (legend[title],) = axes.plot(x, y, marker=MARKERS[name], ms=3, color=colour)
                axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
        ticks = range(0, len(gaps), -(-len(gaps) // (12 if len(found) == 1 else 6)))
        axes.sharey(all_axes[0])
        axes.set_xticks(ticks, [gaps[tick].name.rpartition("L")[2] for tick in ticks])
        axes.set_xlabel("layer, model after model" if row.system.pooled else "layer")
        axes.set_ylabel(f"probe's {TITLES[row.protocol.headline]} (%)")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=2)
    return figure


def _constructions(found: Sequence[Finding]) -> Figure:
    rows = max(len(each.constructions) for each in found)
    (figure, all_axes), legend = _panels(found, 0.7 + ROW * rows), {}
    for axes, each in zip(all_axes, found, strict=True):
        gaps, y = each.constructions, range(len(each.constructions))
        own = [100 * gap.own.value for gap in gaps]
        theirs = [100 * gap.rival.value if gap.rival else np.nan for gap in gaps]
        assert each.answer.probe
        rival = each.answer.probe.contest.strongest().name
        name = rival if rival in BARS else BASELINE
        title, colour = BARS[name] if rival != "random" else (rival_title(rival), GREY)
        axes.hlines(y, theirs, own, color="#cccccc", lw=1)
        (legend["the model"],) = axes.plot(own, y, "D", color=BLUE, ms=4, clip_on=False)
        (legend[title],) = axes.plot(theirs, y, MARKERS[name], color=colour, ms=4, clip_on=False)
        axes.set_yticks(y, [gap.name for gap in gaps])
        axes.set(xlim=(0, 100), ylim=(len(gaps) - 0.5, -0.5), xlabel="probe's recall (%)")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=2)
    return figure


def _example(example: Example, arcs: bool) -> Figure:
    ours, theirs = example.probe, example.reference
    if arcs:
        wrong = [arc for arc in ours if arc not in theirs]
        return two_trees(
            example.words, ArcDrawing("probe", ours, wrong), ArcDrawing("reference", theirs)
        )
    labels = {span: label for span, label in zip(theirs, example.labels, strict=True) if label}
    reference = Drawing("reference", theirs, crossing(theirs, ours), labels)
    return two_trees(example.words, Drawing("probe", ours, crossing(ours, theirs)), reference)
