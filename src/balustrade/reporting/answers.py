"""The tables and figures of the verdicts: a probe beside its rivals, by layer and construction."""

from collections.abc import Iterator, Sequence
from math import nan

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from balustrade.induction.protocols import TITLES
from balustrade.probes.kinds import PROBE
from balustrade.reporting.canvas import (
    BLUE,
    GREEN,
    PHONE,
    ROW,
    Captioned,
    Style,
    panels,
    rival_styles,
    titled,
    wrapped,
)
from balustrade.reporting.columns import (
    INTERVALS,
    KEYS,
    MISSING,
    STAR,
    conditions,
    counts,
    interval_format,
    lead_columns,
    measure_note,
    protocols_note,
    references_note,
    rival_cells,
    rival_columns,
    with_intervals,
)
from balustrade.reporting.drawing import ArcDrawing, Drawing, crossing, two_trees
from balustrade.reporting.names import THEIR_METHOD, method_title, reader_title, rival_title
from balustrade.reporting.tables import Line, Table, cells, frame_of
from balustrade.study.answers import (
    PAPERS_METHOD,
    Answer,
    Finding,
    PartScore,
    Reading,
    answers,
    construction_scores,
    frequent,
    layer_scores,
    with_most_trees,
)
from balustrade.study.leads import parser_leads
from balustrade.study.rivals import BASELINE, CONTEXT_FREE
from balustrade.study.rows import Example, ParserRow, ProbeRow, ScoreRow


def verdicts_table(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> Table:
    found = answers(scores, fitted)
    judged = [each for each in found if each.is_judged]
    lines = {each.system: _verdict_line(each) for each in found}
    shown = [lines[each.system] for each in judged]
    columns = {
        "system": "{_system}",
        "verdict": "{verdict}",
        "strongest rival": "{_rival}",
        "probe": "{score:.1f}",
        "baseline": "{baseline:.1f}",
        **rival_cells(shown),
        "lead": interval_format("margin"),
        "ceiling": "{ceiling:.1f}",
    }
    if any(each.probe and each.probe.states for each in judged):
        columns["hidden states"] = "{states:.1f}"
    rivals = dict.fromkeys(each.probe.leads.strongest().name for each in judged if each.probe)
    strongest = f", {rival_title(*rivals)}" if len(rivals) == 1 else ""
    rows = [each.measured for each in judged]
    note = (
        f"The lead is over the strongest rival{strongest}. {measure_note(rows)} {INTERVALS} "
        f"{references_note(rows)}"
    )
    title = "A probe on each model's attention, against its rivals."
    return Table(frame_of(lines.values()), title, cells(shown, columns), 3, note)


def _verdict_line(answer: Answer) -> Line:
    system, probe, summary = answer.system, answer.probe, answer.summary()
    states = probe.states if probe else None
    return {
        "language": system.language,
        "system": system.name,
        "role": system.role,
        "protocol": summary["protocol"],
        "verdict": answer.verdict,
        **with_intervals(score=probe.score if probe else MISSING),
        # These keep their places, and the other rivals come at the end.
        **dict.fromkeys(["baseline", "untrained", "distance", "context_free"]),
        "ceiling": 100 * probe.row.ceiling if probe else nan,
        "rival": summary["rival"],
        **with_intervals(margin=probe.leads.strongest().margin if probe else MISSING),
        "sentences": answer.measured.sentences,
        **conditions(answer.measured),
        "fitted_on": probe.trees if probe else 0,
        **rival_columns(summary["rivals"]),
        **with_intervals(states=states.row.score if states else MISSING),
        "states_layer": str(states.row.layer) if states else None,
        **with_intervals(states_difference=states.difference if states else MISSING),
        "_system": reader_title(system),
        "_rival": summary["rival"] and rival_title(summary["rival"]),
    }


def answers_table(scores: Sequence[ScoreRow], fitted: Sequence[ParserRow]) -> Table:
    main = (answer for answer in answers(scores, fitted) if answer.system.role == "main")
    lines = [(each.row, _reading_line(each)) for answer in main for each in answer.readings]
    columns = {
        "system": "{_system}",
        "protocol": "{protocol}",
        "reading": "{_reading}",
        "strongest rival": "{_rival} {rival_score:.1f}",
        "score": interval_format("score"),
        "margin": "{_star}" + interval_format("margin"),
        "ceiling": "{ceiling:.1f}",
        "sentences": "{sentences:,}",
    }
    shown = cells((line for row, line in lines if not row.blind), columns)
    rows = [row for row, _ in lines if not row.blind]
    note = f"{measure_note(rows)} {STAR} {references_note(rows)}"
    title = "Each way to read trees from the attention, against its strongest rival."
    return Table(frame_of(line for _, line in lines), title, shown, 4, note)


def _reading_line(reading: Reading) -> Line:
    row, leads = reading.row, reading.leads
    return {
        **_names(row),
        "reading": reading.name,
        "trees": reading.trees,
        **with_intervals(score=reading.score),
        "ceiling": 100 * row.ceiling,
        **lead_columns(leads),
        "sentences": leads.sentences,
        **conditions(row),
        "_reading": THEIR_METHOD if reading.name == PAPERS_METHOD else reading.name,
        "_rival": method_title(leads.strongest().name),
        "_star": "*" * leads.wins,
    }


def _names(row: ScoreRow | ParserRow | ProbeRow) -> Line:
    system = row.system
    line: Line = {"language": system.language, "system": system.name, "protocol": row.protocol.name}
    return line | {"_system": reader_title(system)}


def _part_line(row: ProbeRow, names: Line, part: PartScore, own: str, rival: str) -> Line:
    """Return a layer's or a construction's line. `own` and `rival` name its two scores."""
    scores = {own: part.own, rival: part.rival or MISSING, "lead": part.lead or MISSING}
    return _names(row) | names | with_intervals(**scores) | conditions(row) | counts(row)


def probe_layers_table(probes: Sequence[ProbeRow]) -> Table:
    lines = [
        _part_line(row, {"layer": layer.name}, layer, "score", "context_free")
        | with_intervals(states=layer.states or MISSING)
        | {"_role": row.system.role}
        for row in probes
        if row.system.trained
        for layer in layer_scores(row, probes)
    ]
    main = [row for row in probes if row.system.role == "main"]
    columns = {
        "system": "{_system}",
        "protocol": "{protocol}",
        "layer": "{layer}",
        "probe": "{score:.1f}",
        "context-free": "{context_free:.1f}",
        "lead": interval_format("lead"),
    }
    if any(row.state_layers for row in main):
        columns["hidden states"] = "{states:.1f}"
    shown = cells((line for line in lines if line["_role"] == "main"), columns)
    note = f"{measure_note(main)} {INTERVALS} {references_note(main)}"
    title = "A probe on each layer, beside one on the model with its context removed."
    frame = frame_of(lines, [*KEYS, "layer", "score", "context_free", "lead"])
    return Table(frame, title, shown, 3, note)


def constructions_table(fitted: Sequence[ParserRow], probes: Sequence[ProbeRow]) -> Table:
    whole = {(r.system, r.protocol): r for r in with_most_trees(fitted) if r.kind == PROBE}
    # People are shown what the first page speaks of: arcs where there are some, and else phrases.
    by_arcs = sorted(probes, key=lambda row: row.protocol.arcs)
    deciding = {row.system: row for row in by_arcs if row.system.role == "main"}
    lines, shown = [], []
    for row in (row for row in probes if row.system.trained):
        rival = parser_leads(whole[row.system, row.protocol], fitted).strongest().name
        parts = list(construction_scores(row, probes, rival))
        commonest = [*frequent(parts)] if deciding.get(row.system) is row else []
        for kind, count, part in parts:
            names: Line = {"kind": kind, "name": part.name, "count": count, "rival": rival}
            lines.append(_part_line(row, names, part, "recall", "rival_recall"))
            if (kind, count, part) in commonest:
                shown.append(lines[-1] | {"_rival": rival_title(rival)})
    columns = {
        "system": "{_system}",
        "strongest rival": "{_rival}",
        "of": "{kind} {name}",
        "count": "{count}",
        "probe": "{recall:.1f}",
        "rival": "{rival_recall:.1f}",
        "lead": interval_format("lead"),
    }
    main = [*deciding.values()]
    note = f"{protocols_note(row.protocol for row in main)} {INTERVALS} {references_note(main)}"
    title = "The probe's recall of frequent constructions, beside its strongest rival's."
    frame = frame_of(lines, [*KEYS, "kind", "name", "count", "rival", "recall", "rival_recall"])
    more = "The TSV file has the rarer ones too."
    return Table(frame, title, cells(shown, columns), 3, note, more)


OWN = "own"
# From the top bar down.
STYLES = rival_styles() | {OWN: Style("the model", BLUE, "D")}
# With more models than these, each gets one row of marks and not a panel of bars.
FEW_MODELS = 2


def answer_figures(found: Sequence[Finding]) -> Iterator[Captioned]:
    found = [each for each in found if each.answer.is_judged]
    if readings := [each.answer.probe or each.answer.readings[0] for each in found]:
        rows = [reading.row for reading in readings]
        caption = (
            "Each model's score, and the scores of its rivals. Lines are 95% intervals. "
            f"{references_note(rows)}"
        )
        yield (
            "answer",
            _bars(readings) if len(readings) <= FEW_MODELS else _marks(readings),
            caption,
        )
    with_syntax = [each for each in found if each.answer.found_syntax]
    if shown := [each for each in with_syntax if each.layers]:
        caption = (
            "A probe on each layer alone. Bands are 95% intervals. The twin is the same model with "
            "its context removed."
        )
        yield "probe_layers", _layers(shown), caption
    if shown := [each for each in with_syntax if each.constructions]:
        caption = (
            "The probe's recall of frequent constructions. The gap between the model's mark and "
            "that of its strongest rival is what the attention adds."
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


def _percentages(reading: Reading) -> dict[str, tuple[float, float, float]]:
    """Return the score and the interval's two ends, of the model and of each rival."""
    scores = {name: rival.estimate for name, rival in reading.leads.rivals.items()}
    scores[OWN] = reading.score
    shown = ((name, scores[name]) for name in STYLES if name in scores)
    return {name: (100 * each.value, 100 * each.low, 100 * each.high) for name, each in shown}


def _measure(readings: Sequence[Reading]) -> str:
    titles = dict.fromkeys(TITLES[reading.row.protocol.headline] for reading in readings)
    return f"{' or '.join(titles)} of {'a probe' if readings[0].trees else THEIR_METHOD} (%)"


def _bars(readings: Sequence[Reading]) -> Figure:
    titles = [wrapped(reader_title(reading.row.system), 2.8) for reading in readings]
    figure = Figure((PHONE, 0.3 + 1.7 * len(readings)), layout="constrained")
    for place, reading in enumerate(readings):
        axes, shown = figure.add_subplot(len(readings), 1, place + 1), _percentages(reading)
        names, colours, _ = zip(*(STYLES[name] for name in shown), strict=True)
        values, low, high = np.transpose([*shown.values()])
        axes.barh(names, values, 0.8, color=colours)
        axes.hlines(names, low, high, color="black", lw=1.2)
        for row, (value, start, end) in enumerate(shown.values()):
            inside = start > 14
            x, colour = (1.5, "white") if inside else (end + 1, "black")
            axes.text(x, row, f"{value:.1f}", va="center_baseline", color=colour)
        ceiling = 100 * reading.row.ceiling
        axes.axvline(ceiling, color="black", linestyle=":", lw=1)
        label = f"{_measure([reading])}\ndotted: the best possible, {ceiling:.1f}"
        axes.set(title=titles[place], xlim=(0, 100), xlabel=label)
        axes.invert_yaxis()
    return figure


def _marks(readings: Sequence[Reading]) -> Figure:
    titles = [wrapped(reader_title(reading.row.system), 1.7) for reading in readings]
    lines = max(2, *(len(title.splitlines()) for title in titles))
    figure = Figure((PHONE, 1.1 + ROW * lines * len(readings)), layout="constrained")
    axes, legend = figure.subplots(), {}
    for row, reading in enumerate(readings):
        ceiling = axes.barh(row, 100 * reading.row.ceiling, 0.84, color="#f0f0f0")
        for name, (value, low, high) in _percentages(reading).items():
            title, colour, marker = STYLES[name]
            lift = 0.6 * ([*STYLES].index(name) / (len(STYLES) - 1) - 0.5)  # no mark hides another
            axes.hlines(row + lift, low, high, color=colour, lw=1)
            (legend[title],) = axes.plot(value, row + lift, marker, color=colour, ms=4.5)
    axes.set_yticks(range(len(readings)), titles)
    axes.set(xlim=(0, 100), ylim=(len(readings) - 0.5, -0.5), xlabel=_measure(readings))
    handles, labels = [*legend.values(), ceiling[0]], [*legend, "up to the best possible"]
    figure.legend(handles, labels, loc="outside upper center", ncols=2)
    return figure


def _panels(found: Sequence[Finding], height: float) -> tuple[Figure, list[Axes]]:
    """Return a panel for each model, two in a row."""
    figure, all_axes = panels(len(found), height, PHONE / 2, across=2)
    for axes, each in zip(all_axes, found, strict=True):
        width = PHONE / min(len(found), 2) - 0.7
        axes.set_title(wrapped(reader_title(each.answer.system), width))
    return figure, all_axes


def _layers(found: Sequence[Finding]) -> Figure:
    (figure, all_axes), legend = _panels(found, 2 if len(found) == 1 else 1.4), {}
    for axes, each in zip(all_axes, found, strict=True):
        parts, row = each.layers, each.answer.measured
        lines = {
            Style("attention", BLUE, "D"): [layer.own for layer in parts],
            Style("hidden states", GREEN, "o"): [layer.states for layer in parts if layer.states],
            STYLES[CONTEXT_FREE]: [layer.rival for layer in parts if layer.rival],
        }
        for (title, colour, marker), points in lines.items():
            if len(points) == len(parts):
                x = range(len(points))
                y, low, high = 100 * np.transpose([(p.value, *p.interval) for p in points])
                (legend[title],) = axes.plot(x, y, marker=marker, ms=3, color=colour)
                axes.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
        ticks = range(0, len(parts), -(-len(parts) // (12 if len(found) == 1 else 6)))
        axes.sharey(all_axes[0])
        axes.set_xticks(ticks, [parts[tick].name.rpartition("L")[2] for tick in ticks])
        axes.set_xlabel("layer, model after model" if row.system.pooled else "layer")
        axes.set_ylabel(f"probe's {TITLES[row.protocol.headline]} (%)")
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=3, columnspacing=1)
    return figure


def _constructions(found: Sequence[Finding]) -> Figure:
    rows = max(len(each.constructions) for each in found)
    (figure, all_axes), legend = _panels(found, 0.7 + ROW * rows), {}
    for axes, each in zip(all_axes, found, strict=True):
        parts, y = each.constructions, range(len(each.constructions))
        own = [100 * part.own.value for part in parts]
        theirs = [100 * part.rival.value if part.rival else np.nan for part in parts]
        assert each.answer.probe
        rival = each.answer.probe.leads.strongest().name
        title, colour, marker = STYLES.get(rival, STYLES[BASELINE])
        axes.hlines(y, theirs, own, color="#cccccc", lw=1)
        (legend["the model"],) = axes.plot(own, y, "D", color=BLUE, ms=4, clip_on=False)
        (legend[title],) = axes.plot(theirs, y, marker, color=colour, ms=4, clip_on=False)
        axes.set_yticks(y, [part.name for part in parts])
        axes.set(xlim=(0, 100), ylim=(len(parts) - 0.5, -0.5), xlabel="probe's recall (%)")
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
