"""Gathering the results: the tables, the summary, the figures and the report."""

from collections.abc import Iterable

from balustrade.config.systems import UNTRAINED
from balustrade.jobs.logs import BRIEF
from balustrade.jobs.provenance import deciding_settings
from balustrade.jobs.result_rows import ResultKind, VariantFiles
from balustrade.jobs.tables import TABLES, wanted_tables
from balustrade.planning.fingerprint import plugin_fingerprints
from balustrade.planning.runs import Job, Run
from balustrade.reporting.names import FIRST_PAGE, OVERVIEW, SECOND_PAGE, TABLE_KINDS
from balustrade.stages import corpus, fitting, masking, references, series, translation, trees
from balustrade.stages import differences as comparing
from balustrade.study.subjects import System

DIRECTIONS = ("add", "remove")
# The results that the summary and the first page put into words.
_ANSWERING = "scores", "fitted", "probes", "steps", "cuts", "bleu", "selections", "heads"


def _single(run: Run) -> list[System]:
    """Return the systems of one model each, which the paper's own tables are about."""
    return [system for system in run.systems if not system.pooled]


def _main(run: Run) -> list[System]:
    return [system for system in _single(run) if system.role == "main"]


def _searched(run: Run, systems: Iterable[System]) -> list[System]:
    return [each for each in systems if each.main_or_twin and trees.is_searched(run, each)]


def _score_rows(run: Run, systems: Iterable[System]) -> list[str]:
    return [trees.score_rows(run, each.language, each.name) for each in systems]


def _selection_rows(run: Run, system: System) -> list[str]:
    return [trees.selection_row(run, system.language, system.name, way) for way in DIRECTIONS]


def _result_files(run: Run, kind: ResultKind) -> list[str]:
    match kind:
        case "scores":
            return _score_rows(run, run.systems)
        case "paper_scores":
            return _score_rows(run, _searched(run, _single(run)))
        case "heldout":
            searched = _searched(run, run.systems)
            return [trees.heldout_rows(run, each.language, each.name) for each in searched]
        case "selections":
            return [
                path for each in _searched(run, _main(run)) for path in _selection_rows(run, each)
            ]
        case "heads":
            described = [each for each in _single(run) if each.trained or _searched(run, [each])]
            described = [] if run.config.extraction.hardened else described
            return [trees.heads_row(run, each.language, each.name) for each in described]
        case "bleu":
            return [translation.bleu_row(run, name) for name in run.trainings]
        case "snapshot_bleu":
            return [translation.bleu_row(run, name) for name in run.translators]
        case "trials":
            return masking.trial_rows(run)
        case "cuts":
            return masking.cut_rows(run)
        case "steps":
            return series.step_rows(run)
        case "fitted" | "probes" | "arcs":
            return [fitting.fitted_files(run, each)[kind] for each in fitting.fitted_systems(run)]
        case "carried":
            return [fitting.carried_rows(run, each) for each in fitting.carried_systems(run)]
        case "comparisons":
            return comparing.comparison_rows(run)
        case "variants":
            files = (path for each in _variant_files(run) for path in each.paths())
            return list(dict.fromkeys(files))
    raise KeyError(kind)


def _variant_files(run: Run) -> list[VariantFiles]:
    """Return each run's results, if this run has a sweep. A variant has none of its own."""
    if not run.config.has_sweep:
        return []
    found = []
    for each in run.everyone:
        compared = [system for system in each.systems if system.percent == 100]
        bleu = [translation.bleu_row(each, s.name) for s in compared if s.name in each.trainings]
        scores, heldout = _score_rows(each, compared), _result_files(each, "heldout")
        found.append(VariantFiles(each.name, scores, heldout, bleu))
    return found


def _gathering(run: Run, *kinds: ResultKind, **more_inputs: list[str]) -> Job:
    """Return a job whose script calls `read_results` for these kinds."""
    inputs: dict[str, list[str]] = {kind: _result_files(run, kind) for kind in kinds}
    variants = _variant_files(run) if "variants" in kinds else []
    return Job(inputs | more_inputs, {"variants": variants})


def tables(run: Run) -> Job:
    names = wanted_tables(run.config)
    job = _gathering(run, *(kind for name in names for kind in TABLES[name].inputs))
    return Job(job.inputs, {**job.settings, "tables": names})


def summary(run: Run) -> Job:
    return _with_outcome(run, _gathering(run, *_ANSWERING))


def _with_outcome(run: Run, job: Job) -> Job:
    """Add what `read_outcome` needs beside the rows."""
    config = run.config
    checkpoints = {
        model.name: name
        for model in run.pretrained.values()
        for name, step in zip(model.steps, model.at_each_step(), strict=True)
        if (step.model, step.revision) == (model.model, model.revision)
    }
    settings = {**job.settings, "checkpoints": checkpoints, "translators": None}
    if not run.trainings:
        return Job(job.inputs, settings)
    epochs = min(config.training.recipe(p.pair, p.seed).epochs for p in run.trainings.values())
    sizes = config.model.encoder_layers, config.model.width, epochs
    split = f"{run.folder_of(corpus.split)}/corpus/split.json"
    inputs = {**job.inputs, "split": split, "subwords": corpus.subwords(run)}
    return Job(inputs, settings | {"translators": sizes})


def overview_figures(run: Run) -> Job:
    curves = [translation.curve(run, name) for name in run.trainings]
    fitted = "fitted", "probes", "arcs", "carried"
    optional = "variants", "trials", "cuts", "steps", "comparisons"
    return _gathering(run, "scores", "heads", *fitted, *optional, curves=curves)


def figures(run: Run, language: str, system: str) -> Job:
    inputs: dict[str, str | list[str]] = {
        "selections": _selection_rows(run, run.system(language, system)),
        "heads": trees.heads_row(run, language, system),
        "twin": trees.heads_row(run, language, run.system(language, system).untrained),
        "heldout": trees.heldout_rows(run, language, system),
    }
    settings: dict[str, object] = {
        "sentences": run.config.figures.sentences,
        "heads": run.config.figures.heads,
    }
    settings["example"] = f"{language}/{system}" == _example(run)
    return trees.study(run, language, system, settings, inputs)


def explore(run: Run, language: str, system: str) -> Job:
    fitted = {run.system(language, system)} & {*fitting.fitted_systems(run)}
    searched = trees.is_searched(run, run.system(language, system))
    inputs: dict[str, str | list[str]] = {
        "selection": [trees.selection_row(run, language, system, "add")] if searched else [],
        "heads": trees.heads_row(run, language, system),
        "heldout": [trees.heldout_rows(run, language, system)] if searched else [],
        "parsers": [fitting.fitted_files(run, each)["parsers"] for each in fitted],
    }
    method, protocol = run.config.figures.method, run.config.figures.protocol
    settings = {
        "sentences": run.config.figures.explorer_sentences,
        "method": method.name,
        "protocol": protocol.name,
        "users_code": plugin_fingerprints([method.name, protocol.name]),
        "selection": trees.search_settings(run),
    }
    return trees.study(run, language, system, settings, inputs)


def _places(run: Run, systems: Iterable[System]) -> list[str]:
    """Return each system as LANGUAGE/NAME, if the dumps are whole enough to be drawn."""
    return [] if run.config.extraction.hardened else [f"{s.language}/{s.name}" for s in systems]


def _example(run: Run) -> str | None:
    """Return the place of the translator whose heads and trees the first page draws."""
    return next(iter(_places(run, (each for each in _main(run) if not each.pretrained))), None)


def report(run: Run) -> Job:
    """Return the report's job, whose inputs are only what its pages show."""
    folder, names, places = run.folder, wanted_tables(run.config), _places(run, _main(run))
    papers_figures = (example := _example(run)) and f"figures/{example}"
    shown = {
        "summary": [f"{folder}/summary.md", f"{folder}/verdicts.json", f"{folder}/{BRIEF}"],
        "tables": [f"{folder}/tables/{name}.{kind}" for name in names for kind in TABLE_KINDS],
        "figures": [f"{folder}/{place}" for place in (OVERVIEW, papers_figures) if place],
        "explorers": [f"{folder}/report/explorers/{place}.html" for place in places],
        "references": [references.chosen(run, each)["references"] for each in run.references],
    }
    job = _with_outcome(run, _gathering(run, *_ANSWERING, **shown))
    settings = {
        "config": deciding_settings(run.config.model_dump()),
        "systems": _places(run, run.systems),
        "languages": list(run.references),
        "tables": names,
        "explorers": places,
        "papers_figures": papers_figures,
    }
    return Job(job.inputs, {**job.settings, **settings})


def targets(run: Run) -> list[str]:
    """Return what a run makes by default. Snakemake remakes a deleted file only if it is here."""
    pages = [f"{run.folder}/report/{name}" for name in (FIRST_PAGE, SECOND_PAGE, "files")]
    inputs = report(run).inputs
    shown = [path for kind in ("summary", "tables", "explorers") for path in inputs[kind]]
    pictured = _places(run, _searched(run, _main(run)))
    figures = [f"{run.folder}/figures/{place}" for place in ("overview", *pictured)]
    extracted = _searched(run, _single(run))
    brackets = [f"{run.folder}/trees/{each.language}/{each.name}.mrg" for each in extracted]
    return [*pages, *shown, *figures, *brackets]


def provenance(run: Run) -> Job:
    config = run.config
    seeds = {"split": config.seed, UNTRAINED: config.seed}
    seeds |= {name: plan.seed for name, plan in run.trainings.items()}
    settings = {"config": deciding_settings(config.model_dump()), "seeds": seeds}
    return Job({"results": targets(run)}, settings, code=None)
