"""Testing the difference between the systems of each pair under `comparisons`."""

from balustrade.config.systems import fitted_protocols
from balustrade.induction.protocols import PAPER, STANDARD
from balustrade.planning.runs import Job, Run
from balustrade.stages import references, trees
from balustrade.study.subjects import System


def compare(run: Run, language: str, system: str, other: str) -> Job:
    a, b = run.system(language, system), run.system(language, other)
    inputs: dict[str, str | list[str]] = {
        "a": [trees.attention(run, language, name) for name in a.dumps],
        "b": [trees.attention(run, language, name) for name in b.dumps],
        **references.chosen(run, language),
    }
    return Job(inputs, {**_analysis(run, a, b), "max_length": run.config.extraction.max_length})


def _analysis(run: Run, a: System, b: System) -> dict[str, object]:
    """Return the options of `compare`: probes, or if none are fitted, the paper's method."""
    if protocols := fitted_protocols(run.config):
        only = protocols[0] if len(protocols) == 1 else None
        return {"probe": True, "protocol": only, "first": run.config.fitting.sentences}
    return {"probe": False, "protocol": (STANDARD if a.pooled or b.pooled else PAPER).name}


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
