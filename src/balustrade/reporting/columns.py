"""The columns and notes that several tables share. Scores become percentages here."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan

import pandas as pd

from balustrade.induction.protocols import TITLES, Protocol
from balustrade.reporting.names import listed, method_title, system_title
from balustrade.reporting.tables import Line
from balustrade.scoring.bootstrap import Estimate
from balustrade.study.leads import Leads
from balustrade.study.rivals import RIVALS
from balustrade.study.rows import ArcHeadsRow, Measured, ParserRow, ProbeRow, ScoreRow

KEYS = ["language", "system", "protocol"]
CONDITIONS = ["split_words", "in_corpus"]
INTERVALS = "Brackets hold 95% bootstrap intervals."
STAR = "* Above its strongest rival (paired test, corrected p < 0.05)."
MISSING = Estimate(nan, nan, nan)
_PROTOCOLS = {
    "paper": "Mareček and Rosa's, over subwords",
    "words": "no crossing brackets, over words",
    "standard": "exact spans, without punctuation",
    "dependency": "arcs",
}


def names(row: ScoreRow) -> Line:
    """Return the columns that say which score this is. A baseline's name stands for its method."""
    system = row.system
    return {
        "language": system.language,
        "system": system.name,
        "protocol": row.protocol.name,
        "method": row.method,
    }


def titles(row: ScoreRow) -> Line:
    """Return the same columns as `names`, for people."""
    return names(row) | {"system": system_title(row.system), "method": method_title(row.method)}


def bounds(name: str, estimate: Estimate, scale: float = 100) -> Line:
    return {f"{name}_low": scale * estimate.low, f"{name}_high": scale * estimate.high}


def with_intervals(**estimates: Estimate) -> Line:
    """Return each estimate's value and then its bounds."""
    line: Line = {}
    for name, estimate in estimates.items():
        line |= {name: 100 * estimate.value, **bounds(name, estimate)}
    return line


def interval_format(name: str) -> str:
    return f"{{{name}:z.1f}} [{{{name}_low:z.1f}}, {{{name}_high:z.1f}}]"


def lead_columns(leads: Leads) -> Line:
    rival = leads.strongest()
    line: Line = {"rival": rival.name, "rival_score": 100 * rival.score}
    line |= with_intervals(margin=rival.margin)
    return line | {
        "p_corrected": rival.margin.p_value,
        "tests": leads.tests,
        "wins": leads.wins,
    }


def rival_column(name: str) -> str:
    return name.replace("-", "_")


def rival_columns(scores: Mapping[str, float | None]) -> Line:
    """Return a column for each rival's score. Those that were not measured are empty."""
    return {rival_column(n): nan if each is None else 100 * each for n, each in scores.items()}


def rival_cells(lines: Sequence[Line]) -> dict[str, str]:
    """Return the heading and the format of each rival that some of the lines have a score of."""
    measured = pd.DataFrame(lines).dropna(axis=1, how="all")
    return {n: f"{{{rival_column(n)}:.1f}}" for n in RIVALS if rival_column(n) in measured}


def conditions(row: Measured) -> Line:
    """Return the columns without which two scores cannot be compared."""
    in_corpus = nan if row.in_corpus is None else 100 * row.in_corpus
    return {"split_words": 100 * row.split_words, "in_corpus": in_corpus}


def counts(row: Measured) -> Line:
    return {"sentences": row.sentences, "fitted_on": _trees_seen(row)}


def protocols_note(protocols: Iterable[Protocol]) -> str:
    """Say what each of the protocols counts."""
    described = {each.name: _PROTOCOLS.get(each.name, each.description) for each in protocols}
    named = [f"{name} ({what})" if what else name for name, what in described.items()]
    if not named:
        return ""
    return f"The {'protocols are' if named[1:] else 'protocol is'} {listed(named)}."


def measure_note(rows: Iterable[ScoreRow | ParserRow | ProbeRow]) -> str:
    """Name the measures that the rows have, and their protocols."""
    protocols = dict.fromkeys(row.protocol for row in rows)
    kinds = dict.fromkeys(
        (TITLES[each.headline], "arcs" if each.arcs else "phrases") for each in protocols
    )
    measures = [f"{name} for {kind}" if len(kinds) > 1 else name for name, kind in kinds]
    return f"Scores are {listed(measures)}. {protocols_note(protocols)}" if measures else ""


def count_range(counts: Iterable[int]) -> str:
    """Return `100`, or `40 to 1,000` if the counts differ."""
    return value_range(counts, "{:,}")


def value_range(values: Iterable[float], form: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(form.format, (ordered[0], ordered[-1]))))


def references_note(rows: Sequence[Measured]) -> str:
    """Say on how many sentences the rows were scored and fitted, and on which reference trees."""
    if not rows:
        return ""
    parsers = [row for row in rows if isinstance(row, ParserRow)]
    if parsers and (plain := [row for row in rows if isinstance(row, ScoreRow)]):
        said = f"Scored on {_sentences(plain)}, and the parsers on {_sentences(parsers)}"
    else:
        said = f"Scored on {_sentences(rows)}"
    stripped = " The models read no punctuation." * any(row.reference.stripped for row in rows)
    return f"{said}. Trees: {_references(rows)}.{stripped}"


def _sentences(rows: Sequence[Measured]) -> str:
    said = _counted([(row, row.sentences) for row in rows], "sentences")
    # Of a learning curve, the last point counts.
    last_points = {row.system: row for row in sorted(rows, key=_trees_seen) if _trees_seen(row)}
    if not last_points:
        return said
    chosen = all(isinstance(row, ScoreRow | ArcHeadsRow) for row in rows)
    others = _counted([(row, _trees_seen(row)) for row in last_points.values()], "others")
    return f"{said}, after {'choosing heads' if chosen else 'fitting'} on {others}"


def _trees_seen(row: Measured) -> int:
    if isinstance(row, ScoreRow):
        return row.chosen.selected_on if row.chosen else 0
    return row.trees if isinstance(row, ParserRow | ProbeRow | ArcHeadsRow) else 0


def _counted(counts: Sequence[tuple[Measured, int]], unit: str) -> str:
    """Return words such as `1,000 sentences (200 for roberta-base)`."""
    by_reader: dict[str, list[int]] = {}
    for row, count in counts:
        by_reader.setdefault(_reader(row), []).append(count)
    by_count: dict[str, list[str]] = {}
    for reader, own in sorted(by_reader.items(), key=lambda each: -max(each[1])):
        by_count.setdefault(count_range(own), []).append(reader)
    usual, *others = by_count
    exceptions = "; ".join(f"{count} for {listed(by_count[count])}" for count in others)
    return f"{usual} {unit} ({exceptions})" if others else f"{usual} {unit}"


def _reader(row: Measured) -> str:
    return row.system.family if row.system.pretrained else "the translators"


def _references(rows: Sequence[Measured]) -> str:
    """Name the rows' treebanks, and say which were parsed or have phrases projected from arcs."""
    references = dict.fromkeys((row.reference.name, row.reference.kind) for row in rows)
    phrases = not all(map(_is_of_arcs, rows))
    remarks = {"parsed": " (parsed)", "projected": " (phrases projected from arcs)" * phrases}
    by_remark: dict[str, list[str]] = {}
    for name, kind in references:
        by_remark.setdefault(remarks.get(kind, ""), []).append(name)
    return "; ".join(" and ".join(names) + remark for remark, names in by_remark.items())


def _is_of_arcs(row: Measured) -> bool:
    if isinstance(row, ParserRow | ProbeRow):
        return row.protocol.arcs
    return isinstance(row, ArcHeadsRow)


def conditions_note(rows: Iterable[Measured]) -> str:
    """Say how many words are split, and how many sentences are from the translators' corpus."""
    rows = list(rows)
    split = value_range((row.split_words for row in rows), "{:.0%}")
    said = f"{split} of the words are split into subwords."
    if any(shares := [row.in_corpus for row in rows if row.in_corpus is not None]):
        share = value_range(shares, "{:.1%}")
        said += f" {share} of the sentences are from the training corpus's held-out part."
    return said
