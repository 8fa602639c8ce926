"""What tables, figures and sentences call things. Files and TSV columns keep the short names."""

from balustrade.protocols.protocol import PAPER, Protocol
from balustrade.results.subjects import TWINS, System

PAPERS_WAY = "the paper's method under the paper's protocol"
# The code for a language that is not known.
UNDETERMINED = "und"
# Each folder of figures has this file. Those of the whole run lie in `OVERVIEW`.
CAPTIONS, OVERVIEW = "captions.json", "figures/overview"
FIRST_PAGE, SECOND_PAGE, TABLE_KINDS = "index.html", "details.html", ("tsv", "md", "tex")
_BASELINES = {
    "lbal": "left-balanced",
    "rbal": "right-balanced",
    "lbranch": "left-branching",
    "rbranch": "right-branching",
    "words+rbal": "right-balanced words",
    "words+rbranch": "right-branching words",
    "next": "the next word",
    "previous": "the previous word",
}
_RIVALS = {
    "twin": "the untrained model",
    "random": "random attention",
    "distance": "distance alone",
    **{kind: f"the same model {twin.title}" for kind, twin in TWINS.items()},
}


def system_title(system: System) -> str:
    """Return a name such as `en→de`, `en→de (seed 7)`, `roberta-base` or `untrained translator`."""
    if system.role == "untrained":
        return f"untrained {system.family if system.pretrained else 'translator'}"
    if twin := TWINS.get(system.role):
        model = system.model if system.pretrained else translator_title(system.model)
        return f"{model} {twin.title}"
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


def method_title(name: str) -> str:
    """Return `left-balanced` for the baseline `lbal`. A method's name stays as it is."""
    return _BASELINES.get(name, name)


def rival_title(name: str) -> str:
    return _RIVALS.get(name) or method_title(name)


def under(method: str, protocol: Protocol) -> str:
    """Return how something was scored, as in `the method cohesion under the standard protocol`."""
    how = "the paper's method" if method == "balusters" else f"the method {method}"
    return f"{how} under {protocol_title(protocol)}"


def protocol_title(protocol: Protocol) -> str:
    return "the paper's protocol" if protocol == PAPER else f"the {protocol.name} protocol"
