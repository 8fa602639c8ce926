"""Dumping attention, and all that is measured of a dump."""

from collections.abc import Mapping
from importlib.metadata import version

from balustrade.config.systems import (
    Pretrained,
    controls_for,
    methods_for,
    protocols_for,
)
from balustrade.planning.fingerprint import plugin_fingerprints
from balustrade.planning.model_size import model_size
from balustrade.planning.runs import Job, Run
from balustrade.planning.sizes import Sizes
from balustrade.stages import references, translation
from balustrade.study.rivals import TWINS
from balustrade.study.subjects import System


def sizes_for(run: Run, wildcards: Mapping[str, str]) -> Sizes:
    """Return the sizes for a job: those of its own system, if it has one.

    Snakemake asks again just before it starts a job, and by then a model has been fetched.
    """
    key = wildcards.get("language"), wildcards.get("system")
    system = next((each for each in run.systems if (each.language, each.name) == key), None)
    if system is None:
        return run.sizes
    if not system.pretrained:
        return run.sizes.of_system([])
    models = [run.pretrained[run.system(system.language, name).model] for name in system.dumps]
    sizes = [model_size(references.place(run, each)) for each in models]
    return run.sizes.of_system(sizes, models[0].precision)


def _dump_options(run: Run, system: System) -> dict[str, object]:
    shared = {"max_length", "strip_punctuation", "hardened"}
    own = TWINS[system.role].options if system.role in TWINS else {}
    return {**run.config.extraction.model_dump(include=shared), **own}


def dump(run: Run, language: str, system: str) -> Job:
    subject, trees = run.system(language, system), references.chosen(run, language)["references"]
    inputs = {"model": translation.model(run, subject.model), "references": trees}
    return Job(inputs, {"options": _dump_options(run, subject)})


def dump_pretrained(run: Run, language: str, system: str) -> Job:
    subject = run.system(language, system)
    model = run.pretrained[subject.model]
    return pretrained_dump(run, subject, model.first if subject.role == "untrained" else model)


def pretrained_dump(run: Run, subject: System, model: Pretrained) -> Job:
    language = subject.language
    files, where = references.pretrained_files(run, model, language)
    untrained = run.config.seed if subject.role == "untrained" else None
    options = _dump_options(run, subject) | {
        "name": subject.model,
        "untrained": untrained,
        "precision": model.precision,
    }
    if model.sentences:
        options["limit"] = model.sentences
    inputs = {"model": files, "references": references.chosen(run, language)["references"]}
    # transformers holds the model's definition.
    settings = {"model": where, "options": options, "transformers": version("transformers")}
    return Job(inputs, settings, model.own_files())


def attention(run: Run, language: str, system: str) -> str:
    stage = dump_pretrained if run.system(language, system).pretrained else dump
    folder = run.folder_of(stage, language=language, system=system)
    return f"{folder}/attention/{language}/{system}.h5"


def extract(run: Run, language: str, system: str) -> Job:
    settings = {"layer_means": run.config.extraction.layer_means}
    return Job({"dump": attention(run, language, system)}, settings)


def study(
    run: Run,
    language: str,
    system: str,
    settings: Mapping[str, object],
    more_inputs: Mapping[str, str | list[str]] | None = None,
) -> Job:
    """Return a job whose script calls `open_study`, with these further settings and inputs."""
    subject = run.system(language, system)
    dumps = [attention(run, language, name) for name in subject.dumps]
    inputs = {"dumps": dumps, **references.chosen(run, language), **(more_inputs or {})}
    max_length = run.config.extraction.max_length
    return Job(inputs, {"system": subject, "max_length": max_length, **settings})


def _analysis(run: Run, language: str, system: str) -> dict[str, object]:
    protocols = [each.name for each in protocols_for(run.config, run.system(language, system))]
    methods = [each.name for each in methods_for(run.config)]
    users_code = plugin_fingerprints([*protocols, *methods])
    return {"protocols": protocols, "methods": methods, "users_code": users_code}


def score(run: Run, language: str, system: str) -> Job:
    settings = _analysis(run, language, system) | {
        "controls": controls_for(run.config, run.system(language, system)),
        "layer_means": run.config.extraction.layer_means,
    }
    return study(run, language, system, settings)


def score_rows(run: Run, language: str, system: str) -> str:
    folder = run.folder_of(score, language=language, system=system)
    return f"{folder}/scores/{language}/{system}.jsonl"


def search_settings(run: Run) -> dict[str, object]:
    return run.config.selection.model_dump(exclude={"pretrained"})


def is_searched(run: Run, system: System) -> bool:
    """Tell whether the run searches the system's heads, and has it in the paper's tables."""
    return run.config.selection.pretrained or not system.pretrained


def score_heldout(run: Run, language: str, system: str) -> Job:
    settings = _analysis(run, language, system) | {
        "selection": search_settings(run),
        "with_random": "random" in controls_for(run.config, run.system(language, system)),
    }
    return study(run, language, system, settings)


def heldout_rows(run: Run, language: str, system: str) -> str:
    folder = run.folder_of(score_heldout, language=language, system=system)
    return f"{folder}/heldout/{language}/{system}.jsonl"


def select_heads(run: Run, language: str, system: str, direction: str) -> Job:
    settings = {
        "direction": direction,
        "selection": search_settings(run),
        "layer_means": run.config.extraction.layer_means,
    }
    return study(run, language, system, settings)


def selection_row(run: Run, language: str, system: str, direction: str) -> str:
    folder = run.folder_of(select_heads, language=language, system=system, direction=direction)
    return f"{folder}/selection/{language}/{system}.{direction}.json"


def describe_heads(run: Run, language: str, system: str) -> Job:
    method, protocol = run.config.figures.method.name, run.config.figures.protocol.name
    users_code = plugin_fingerprints([method, protocol])
    settings = {"method": method, "protocol": protocol, "users_code": users_code}
    return study(run, language, system, settings)


def heads_row(run: Run, language: str, system: str) -> str:
    folder = run.folder_of(describe_heads, language=language, system=system)
    return f"{folder}/heads/{language}/{system}.json"
