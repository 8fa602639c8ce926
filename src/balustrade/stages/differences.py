"""Testing the difference between the systems of each pair under `comparisons`."""

from balustrade.induction.methods import BALUSTERS
from balustrade.planning.fingerprint import plugin_fingerprints
from balustrade.planning.runs import Job, Run
from balustrade.protocols.protocol import PAPER, STANDARD
from balustrade.results.subjects import System
from balustrade.stages import references, trees


def compare(run: Run, language: str, system: str, other: str) -> Job:
    a, b = run.system(language, system), run.system(language, other)
    inputs: dict[str, str | list[str]] = {
        "a": [trees.attention(run, language, name) for name in a.dumps],
        "b": [trees.attention(run, language, name) for name in b.dumps],
        "references": references.chosen(run, language)["references"],
    }
    analyses = _analyses(run, a, b)
    settings = {
        "analyses": analyses,
        "users_code": plugin_fingerprints(name for each in analyses for name in each),
        "max_length": run.config.extraction.max_length,
    }
    return Job(inputs, settings)


def _analyses(run: Run, a: System, b: System) -> list[tuple[str, str]]:
    """Return the paper's method and protocol, and those that the report features beside them."""
    config = run.config
    if config.extraction.hardened:
        return [(BALUSTERS.name, PAPER.name)]
    analyses = []
    for method, protocol in (BALUSTERS, PAPER), (config.figures.method, config.figures.protocol):
        no_subwords = protocol.subwords and (a.pooled or b.pooled)
        analyses.append((method.name, (STANDARD if no_subwords else protocol).name))
    return list(dict.fromkeys(analyses))


def comparison_rows(run: Run) -> list[str]:
    """Return the file of each pair, for each language that both of its systems read."""
    read = {(each.language, each.name) for each in run.systems}
    paths = []
    for a, b in run.config.comparisons:
        for language in run.references:
            if {(language, a), (language, b)} <= read:
                folder = run.folder_of(compare, language=language, system=a, other=b)
                paths.append(f"{folder}/comparisons/{language}/{a}/{b}.jsonl")
    return paths
