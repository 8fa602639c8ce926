"""Puts an answer and its claims into plain sentences."""

from balustrade.corpus.languages import language_name
from balustrade.fitting.kinds import NO_TREES
from balustrade.protocols.metric import TITLES
from balustrade.reporting.names import method_title, reader_title
from balustrade.results.answers import Answer, Claim
from balustrade.results.verdicts import RANDOM, TWIN, Verdict
from balustrade.scoring.estimates import FEWEST_SENTENCES

_RIVALS = {TWIN: "its untrained twin", RANDOM: "random attention"}


def rival_title(verdict: Verdict) -> str:
    return _RIVALS.get(verdict.rival) or f"the baseline “{method_title(verdict.rival)}”"


def headline(answer: Answer) -> tuple[str, str]:
    """Return the short answer, and the rest of the sentence, which gives its ground."""
    claim, among = answer.deciding
    title = reader_title(answer.system, language_name(answer.system.language))
    verdict = claim.verdict
    if verdict.wins:
        short = "Only a probe finds syntax in" if claim.is_probe else "Yes, there is syntax in"
    elif all(each.verdict.has_enough_sentences for each in answer.claims):
        short = "No syntax was found in"
    else:
        fewest = min(each.verdict.sentences for each in answer.claims)
        reason = f"a test needs {FEWEST_SENTENCES} sentences, and there are only {fewest}."
        return f"No verdict on {title}:", reason
    best = f" (the best of {among} readings)" if among > 1 else ""
    return f"{short} the attention of {title}:", f"{_ground(claim, best)}."


def claim_sentence(claim: Claim) -> str:
    verdict = claim.verdict
    result = "a win" if verdict.wins else "no win" if verdict.has_enough_sentences else "no verdict"
    ground = _ground(claim)
    return (
        f"{ground[0].upper()}{ground[1:]}: {result} (p = {verdict.margin.p_value:.3f}, on "
        f"{verdict.sentences} sentences). The ceiling is {100 * claim.ceiling:.1f}."
    )


def _ground(claim: Claim, aside: str = "") -> str:
    if claim.is_probe:
        reader = f"a probe fitted to {claim.trees} trees"
    else:
        reader = "a parser that saw no trees" if claim.reading == NO_TREES else claim.reading
    margin, measure = claim.verdict.margin, TITLES[claim.protocol.headline]
    what = "dependencies" if claim.protocol.arcs else "phrases"
    leaves = " of subwords" if claim.protocol.subwords else ""
    return (
        f"{reader}{aside} scores {100 * claim.score.value:.1f} {measure} on {what}{leaves}, "
        f"{100 * margin.value:+z.1f} points [{100 * margin.low:z.1f}, {100 * margin.high:z.1f}] "
        f"against {rival_title(claim.verdict)}"
    )
