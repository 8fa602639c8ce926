"""The table of the cuts, and their answer in a sentence."""

from collections.abc import Sequence
from math import nan

from balustrade.masking.cuts import CutEffect, Cuts
from balustrade.reporting.names import reader_title, system_title
from balustrade.reporting.tables.columns import Line
from balustrade.reporting.tables.formats import Table, frame_of
from balustrade.results.subjects import System
from balustrade.results.trials import CutRow, cuts_by_system
from balustrade.statistics.estimates import FEWEST_SENTENCES

KEYS = ["language", "system", "arcs"]
TITLE = "What a model loses when attention is cut along arcs, in nats a cut."
NOTE = (
    "An arc's control is a pair of unrelated words, as far apart and of the same kinds. The 95% "
    "intervals and p of relations and lengths are corrected for their number."
)


def cuts_table(rows: Sequence[CutRow]) -> Table:
    tests = cuts_by_system(rows)
    effects = [(system, *each) for system, cuts in tests.items() for each in cuts.effects.items()]
    frame = frame_of((_line(*each, tests[each[0]]) for each in effects), KEYS)
    cells = frame_of((_cells(*each) for each in effects), KEYS)
    conditions = (
        f"{reader_title(system)}: {cuts.sentences:,} sentences of {cuts.conditions.reference}. "
        + left_out(cuts)
        for system, cuts in tests.items()
    )
    return Table(frame, TITLE, cells, len(KEYS), " ".join([NOTE, *conditions]))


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
    }


def _cells(system: System, name: str, effect: CutEffect) -> Line:
    return {
        **dict(zip(KEYS, (system.language, system_title(system), arcs_title(name)), strict=True)),
        "cuts": str(effect.arcs),
        "arcs cut": f"{effect.masked:.3f}",
        "controls cut": f"{effect.matched:.3f}",
        "difference": effect.show_difference(),
        "p": effect.show_p_value(),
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
