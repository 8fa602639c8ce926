"""A run's findings in words: which systems beat which baseline, under which protocol."""

from collections.abc import Iterable, Iterator, Sequence

from balustrade.report.tables.fair import entries
from balustrade.report.tables.formats import Record, escape_markdown, wrap

LEAVES = {
    "paper": "Subwords are the leaves, so keeping words whole earns points.",
    "words": "Words are the leaves.",
    "standard": "Words without punctuation are the leaves, and a span must match exactly.",
}
CAUTION = (
    'To "beat" is to have a higher F1 with p < 0.05 in a paired bootstrap over sentences. The '
    "tests are not corrected for their number, and leave out the spread between training seeds."
)


def summarise(scores: Sequence[Record], searches: Sequence[Record]) -> Iterator[str]:
    """Lines of Markdown."""
    everything, selected = _tested(scores), _tested(searches)
    for protocol in dict.fromkeys(score["protocol"] for score in everything):
        own, chosen = (
            [s for s in each if s["protocol"] == protocol] for each in (everything, selected)
        )
        yield from (f"**Protocol `{protocol}`.** {LEAVES[protocol]}", "")
        yield from (wrap(f"- {finding}", "  ") for finding in _findings(own, chosen))
        yield ""
    yield wrap(CAUTION)


def _tested(systems: Sequence[Record]) -> list[Record]:
    return [
        {**score, **names, "title": escape_markdown(_title(names["language"], names["system"]))}
        for names, score in entries(systems)
        if "versus" in score and not score["control"] and score["role"] in ("main", "untrained")
    ]


def _title(language: str, system: str) -> str:
    return system if system.startswith(f"{language}-") else f"{system} on {language}"


def _findings(own: Sequence[Record], chosen: Sequence[Record]) -> Iterator[str]:
    theirs = [score for score in own if score["role"] == "main" and score["method"] == "balusters"]
    ahead = [score["title"] for score in theirs if {"lbal", "rbal"} <= {*score["versus"]["beats"]}]
    yield (
        f"With the paper's method and all heads, {len(ahead)} of {len(theirs)} systems beat both "
        f"`lbal` and `rbal`{': ' * bool(ahead)}{', '.join(ahead)}."
    )
    strongest = dict.fromkeys(f"`{s['versus']['baseline']}` ({s['language']})" for s in theirs)
    yield f"The strongest baseline is {', '.join(strongest)}."
    for scores, heads in ((own, "all heads"), (chosen, "selected heads, on held-out sentences")):
        if scores:
            main, untrained = (
                _winners(s for s in scores if s["role"] == role) for role in ("main", "untrained")
            )
            warning = f" These untrained models beat it: {untrained}." if untrained else ""
            yield f"With {heads}, it is beaten by {main or 'no trained system'}.{warning}"


def _winners(scores: Iterable[Record]) -> str:
    """Each system that beats the strongest baseline, with its best method."""
    best: dict[str, Record] = {}
    for score in scores:
        if score["versus"]["baseline"] in score["versus"]["beats"]:
            best[score["title"]] = max(
                best.get(score["title"], score), score, key=lambda s: s["f1"]
            )
    text = "{} (`{}`: {:.1f} against {:.1f})"
    return "; ".join(
        text.format(title, score["method"], 100 * score["f1"], 100 * score["versus"]["f1"])
        for title, score in best.items()
    )
