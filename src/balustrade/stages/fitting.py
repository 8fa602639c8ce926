"""Fitting each system's parsers, and carrying its probes to its other languages."""

from balustrade.config.systems import controls_for, fitted_protocols
from balustrade.planning.runs import Job, Run
from balustrade.stages import trees
from balustrade.study.subjects import System


def fitted_systems(run: Run) -> list[System]:
    systems = run.systems if fitted_protocols(run.config) else []
    return [each for each in systems if each.pretrained or run.config.fitting.translators]


def fit_parsers(run: Run, language: str, system: str) -> Job:
    config, subject = run.config, run.system(language, system)
    controls = [each for each in controls_for(config, subject) if each == "random"]
    fitting = {
        "sentences": config.fitting.sentences,
        "curve": config.fitting.curve,
        "max_heads": config.selection.max_heads,
        "controls": ["distance"] if subject.trained else controls,
        "search": trees.is_searched(run, subject),
    }
    settings = {"protocols": fitted_protocols(config), "fitting": fitting}
    return trees.study(run, language, system, settings)


def fitted_files(run: Run, system: System) -> dict[str, str]:
    """Return the paths of the system's `parsers`, and of its `fitted`, `probes` and `arcs`."""
    folder = run.folder_of(fit_parsers, language=system.language, system=system.name)
    place = f"{system.language}/{system.name}"
    return {
        "parsers": f"{folder}/parsers/{place}",
        "fitted": f"{folder}/fitted/{place}.jsonl",
        "probes": f"{folder}/probes/{place}.jsonl",
        "arcs": f"{folder}/arcs/{place}.jsonl",
    }


def _in_each_language(run: Run, name: str) -> list[System]:
    """A translator reads one language, so only a pretrained model is found in several."""
    return [each for each in fitted_systems(run) if each.pretrained and each.name == name]


def carried_systems(run: Run) -> list[System]:
    return [each for each in fitted_systems(run) if len(_in_each_language(run, each.name)) > 1]


def carry_probes(run: Run, language: str, system: str) -> Job:
    sources = _in_each_language(run, system)
    inputs: dict[str, str | list[str]] = {
        kind: [fitted_files(run, each)[kind] for each in sources] for kind in ("parsers", "fitted")
    }
    languages = [each.language for each in sources]
    settings = {"protocols": fitted_protocols(run.config), "languages": languages}
    return trees.study(run, language, system, settings, inputs)


def carried_rows(run: Run, system: System) -> str:
    folder = run.folder_of(carry_probes, language=system.language, system=system.name)
    return f"{folder}/transfer/{system.language}/{system.name}.jsonl"
