"""The columns and notes that several tables share. Scores become percentages here."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan

from balustrade.protocols.protocol import Protocol
from balustrade.reporting.names import method_title, protocol_title, system_title
from balustrade.results.rivals import CONTEXT_FREE, DISTANCE, Contest, Rival
from balustrade.results.rows import Measured, ScoreRow
from balustrade.statistics.estimates import Estimate

# One line of a table, by its columns' names.
Line = dict[str, object]

KEYS = ["language", "system", "protocol"]
CONDITIONS = ["split_words", "in_corpus"]
INTERVALS = "Brackets hold 95% bootstrap intervals over sentences."
STAR = (
    "A star marks a score above its strongest rival in a paired test (p < 0.05, corrected for the "
    "number of readings). It is no verdict: only the probe gives that."
)
MISSING = Estimate(nan, nan, nan)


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


def contest_columns(contest: Contest) -> Line:
    rival = contest.strongest()
    line: Line = {"rival": rival.name, "rival_score": 100 * rival.score}
    line |= with_intervals(margin=rival.margin)
    return line | {
        "p_corrected": rival.margin.p_value,
        "tests": contest.tests,
        "wins": contest.wins,
    }


def rival_columns(rivals: Mapping[str, Rival]) -> Line:
    named = {"distance": rivals.get(DISTANCE), "context_free": rivals.get(CONTEXT_FREE)}
    return {column: 100 * rival.score if rival else nan for column, rival in named.items()}


def conditions(row: Measured) -> Line:
    """Return the columns without which two scores cannot be compared."""
    in_corpus = nan if row.in_corpus is None else 100 * row.in_corpus
    return {"split_words": 100 * row.split_words, "in_corpus": in_corpus}


def protocols_note(protocols: Iterable[Protocol]) -> str:
    """Say what each of the protocols counts."""
    described = (each for each in dict.fromkeys(protocols) if each.description)
    return " ".join(f"Under {protocol_title(each)}: {each.description}" for each in described)


def count_range(counts: Iterable[int]) -> str:
    """Return `100`, or `40 to 100` if the systems' counts differ."""
    ordered = sorted(counts)
    fewest, most = ordered[0], ordered[-1]
    return str(most) if fewest == most else f"{fewest} to {most}"


def references_note(rows: Sequence[Measured]) -> str:
    """Name each language's reference, and then the conditions."""
    if not rows:
        return ""
    sentences = ["References."]
    for language, each in {row.system.language: row.reference for row in rows}.items():
        counts = f"{each.sentences} scored, {each.skipped.total} skipped"
        sentences.append(f"{language}: {each.name} ({each.kind}; {counts}).")
    limited = (
        f"On {row.system.language}, {row.system.family} read only the first {row.system.limit}."
        for row in rows
        if row.system.limit and row.system.limit < row.reference.sentences
    )
    sentences += dict.fromkeys(limited)
    if any(row.reference.stripped for row in rows):
        sentences.append("The models read no punctuation.")
    return " ".join([*sentences, conditions_note(rows)])


def conditions_note(rows: Iterable[Measured]) -> str:
    """Say how many words each vocabulary splits, and where the sentences are from."""
    sentences: dict[tuple[str, str], str] = {}
    for row in rows:
        language = row.system.language
        reader = row.system.family if row.system.pretrained else "translators"
        text = f"{language}, {reader}: {row.split_words:.1%} of words are split{_origin(row)}."
        sentences.setdefault((language, reader), text)
    return " ".join(["Conditions.", *sentences.values()])


def _origin(row: Measured) -> str:
    if row.in_corpus is None:
        return "; its training text is not known"
    share = {0.0: "none", 1.0: "all"}.get(row.in_corpus, f"{row.in_corpus:.1%}")
    return f"; {share} of the sentences are from the training corpus's held-out part"
