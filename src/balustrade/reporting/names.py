"""What tables, figures and sentences call things. Files and TSV columns keep the short names."""

from collections.abc import Sequence

from balustrade.corpus.languages import language_name
from balustrade.induction.protocols import PAPER, Protocol
from balustrade.study.rivals import RIVALS, TWINS
from balustrade.study.subjects import System

# A table or a figure may be pasted into another paper, where "the paper" would mean that one.
PAPER_CITED = "Mareček and Rosa (2019)"
THEIR_METHOD = "Mareček and Rosa's method"
PAPERS_WAY = f"the method and protocol of {PAPER_CITED}"
# The code for a language that is not known.
UNDETERMINED = "und"
# Each folder of figures has this file. Those of the whole run lie in `OVERVIEW`.
CAPTIONS, OVERVIEW = "captions.json", "figures/overview"
# The folder of tables has this file, with what the pages show of each.
SHOWN_TABLES = "shown.json"
FIRST_PAGE, SECOND_PAGE, TABLE_KINDS = "index.html", "details.html", ("tsv", "md", "tex")
_BASELINES = {
    "lbal": "left-balanced",
    "rbal": "right-balanced",
    "lbranch": "left-branching",
    "rbranch": "right-branching",
    "words+rbal": "right-balanced over whole words",
    "words+rbranch": "right-branching over whole words",
    "next": "the next word",
    "previous": "the previous word",
}


def listed(parts: Sequence[str]) -> str:
    """Return `a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def system_title(system: System) -> str:
    """Return a name such as `en→de`, `en→de (seed 7)`, `roberta-base` or `untrained translator`."""
    if system.role == "untrained":
        return f"untrained {system.family if system.pretrained else 'translator'}"
    if twin := TWINS.get(system.role):
        model = system.model if system.pretrained else translator_title(system.model)
        return f"{model}'s {twin.label}"
    if system.pretrained:
        return system.name
    return translator_title(system.name)


def translator_title(name: str) -> str:
    """Return `en→de` for `en-de`, and `en→de (seed 7, at 20%)` for `en-de.seed7.at20`."""
    pair, *suffixes = name.split(".")
    details = [
        f"at {each.removeprefix('at')}%" if each.startswith("at") else each.replace("seed", "seed ")
        for each in suffixes
    ]
    title = pair.replace("-", "→")
    return f"{title} ({', '.join(details)})" if details else title


def reader_title(system: System, language: str | None = None) -> str:
    """Return the system's title with the language that it reads, unless that says it already.

    `language` stands in the place of the language's code.
    """
    if (system.pretrained or system.role == "untrained") and system.language != UNDETERMINED:
        return f"{system_title(system)} on {language or system.language}"
    return system_title(system)


def language_title(code: str) -> str:
    """Return a panel's title: the language's name, or nothing if it is not known."""
    return "" if code == UNDETERMINED else language_name(code)


def method_title(name: str) -> str:
    """Return `left-balanced` for the baseline `lbal`. A method's name stays as it is."""
    return _BASELINES.get(name, name)


def rival_title(name: str) -> str:
    """Return a rival's or a baseline's name as it stands in a sentence."""
    return RIVALS[name].title if name in RIVALS else method_title(name)


def under(method: str, protocol: Protocol) -> str:
    """Return how something was scored, as in `the method cohesion under the standard protocol`."""
    if (method, protocol) == ("balusters", PAPER):
        return PAPERS_WAY
    how = THEIR_METHOD if method == "balusters" else f"the method {method}"
    return f"{how} under {protocol_title(protocol)}"


def protocol_title(protocol: Protocol) -> str:
    return "Mareček and Rosa's protocol" if protocol == PAPER else f"the {protocol.name} protocol"
