# The tables, the summary, the figures, the explorers, and the pages that hold them together.

from functools import cache

from balustrade.pipeline.jobs import BRIEF
from balustrade.pipeline.provenance import SUMMARY, deciding_settings
from balustrade.pipeline.tables import TABLES, wanted_tables
from balustrade.reporting.names import SHOWN_TABLES, TABLE_KINDS

DIRECTIONS = ["add", "remove"]


def single_models(variant):
    """Return the systems that are no pools. The paper's own tables are about those."""
    return [each for each in variant.systems if not each.pooled]


def main_models(variant):
    return [each for each in single_models(variant) if each.role == "main"]


def with_selection(variant, systems):
    return [each for each in systems if each.main_or_twin and has_selection(variant, each)]


@cache
def row_files(variant):
    """Return the files that hold each kind of row, from the folder of results."""
    config, masking, systems = variant.config, variant.config.masking, variant.systems
    selected, fitted = with_selection(variant, systems), fitted_systems(variant)
    papers = [s for s in selected if not s.pooled]
    described = [s for s in single_models(variant) if s.trained or s in papers]
    multilingual = [s for s in fitted if len(languages_with_probes(variant, s.name)) > 1]
    masked = [s for entry in masking.systems for s in systems if s.name == entry.name]
    cut = [s for name in masking.cuts for s in systems if s.name == name]
    series = [s for s in main_models(variant) if s.pretrained]
    shards, places = range(1, masking.jobs + 1), [*map(place, systems)]
    return {
        "scores": [f"scores/{place(s)}.jsonl" for s in systems],
        "paper_scores": [f"scores/{place(s)}.jsonl" for s in papers],
        "heldout": [f"heldout/{place(s)}.jsonl" for s in selected],
        "selections": [
            f"selection/{place(s)}.{way}.json"
            for s in papers
            if s.role == "main"
            for way in DIRECTIONS
        ],
        "heads": [f"heads/{each}.json" for each in drawable(variant, described)],
        "bleu": [f"translations/{name}.bleu.json" for name in variant.trainings],
        "snapshot_bleu": [f"translations/{name}.bleu.json" for name in variant.translators],
        "fitted": [f"fitted/{place(s)}.jsonl" for s in fitted],
        "probes": [f"probes/{place(s)}.jsonl" for s in fitted],
        "arcs": [f"arcs/{place(s)}.jsonl" for s in fitted],
        "carried": [f"transfer/{place(s)}.jsonl" for s in multilingual],
        "steps": [
            f"steps/{place(s)}/{step}.json"
            for s in series
            for step in variant.pretrained[s.name].steps
        ],
        "comparisons": [
            f"comparisons/{language}/{a}/{b}.jsonl"
            for a, b in config.comparisons
            for language in variant.references
            if f"{language}/{a}" in places and f"{language}/{b}" in places
        ],
        "trials": [
            f"masking/{place(s)}.{mask}.{shard}.jsonl"
            for s in masked
            for mask in masking.masks
            for shard in shards
        ],
        "cuts": [f"cuts/{place(s)}.{shard}.jsonl" for s in cut for shard in shards],
    }


def place(system):
    return f"{system.language}/{system.name}"


def drawable(variant, systems):
    """Return the systems' places, or none if the dumps are hardened and so cannot be drawn."""
    return [] if variant.config.extraction.hardened else [*map(place, systems)]


def sweep_files(wildcards):
    """Return the files of each variant that a sweep compares. A variant has no sweep of its own."""
    found = {}
    for variant in PLAN.variants if config_of(wildcards).has_sweep else []:
        ends = [each for each in variant.systems if each.percent == 100]
        trained = [each.name for each in ends if each.name in variant.trainings]
        found[variant.name] = {
            "scores": [PLAN.find(variant, f"scores/{place(each)}.jsonl") for each in ends],
            "heldout": [PLAN.find(variant, path) for path in row_files(variant)["heldout"]],
            "bleu": [PLAN.find(variant, f"translations/{name}.bleu.json") for name in trained],
        }
    return found


def sweep_inputs(wildcards):
    kinds = (paths for files in sweep_files(wildcards).values() for paths in files.values())
    return list(dict.fromkeys(path for paths in kinds for path in paths))


def rows(*kinds):
    """Return an input for each kind of row: one of `row_files`, or `variants` for a sweep's."""

    def of_kind(kind):
        return shared("{path}", path=lambda w: row_files(variant_of(w))[kind])

    return {kind: sweep_inputs if kind == "variants" else of_kind(kind) for kind in kinds}


# A variant that wants other tables gets its own rule.
for suffix, names, variants in PLAN.grouped(wanted_tables):

    rule:
        """Write each table as TSV, Markdown and LaTeX. `TABLES` says which rows each one takes."""
        name:
            f"tables{suffix}"
        input:
            **rows(*(kind for name in names for kind in TABLES[name].inputs)),
        output:
            [report(own(f"tables/{name}.tsv"), category="Tables") for name in names],
            [own(f"tables/{name}.{kind}") for name in names for kind in ("md", "tex")],
            own(f"tables/{SHOWN_TABLES}"),
        log:
            own("logs/tables.log"),
        wildcard_constraints:
            variant=variants,
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **needs(Sizes.light),
        params:
            tables=names,
            variants=sweep_files,
        script:
            "../scripts/tables.py"


def final_checkpoints(wildcards):
    """Return the name of the step at which each pretrained model with `steps` is reported."""
    return {
        model.name: name
        for model in variant_of(wildcards).pretrained.values()
        for name, step in zip(model.steps, model.at_each_step())
        if (step.model, step.revision) == (model.model, model.revision)
    }


def translator_sizes(wildcards):
    """Return the translators' layers, width and epochs, which are set beside the paper's."""
    config, trainings = config_of(wildcards), variant_of(wildcards).trainings.values()
    epochs = [config.training.recipe(each.pair, each.seed).epochs for each in trainings]
    return (config.model.encoder_layers, config.model.width, min(epochs)) if epochs else None


rule summary:
    """Put the verdicts into words, into JSON, and into the small table with which a run ends."""
    input:
        **rows("scores", "fitted", "probes", "steps", "cuts", "bleu", "selections", "heads"),
        split=shared("corpus/split.json", when=setting("translators")),
        subwords=shared("subwords/subwords.model", when=setting("translators")),
    output:
        summary=report(own("summary.md"), category="Summary"),
        verdicts=own("verdicts.json"),
        brief=own(BRIEF),
    log:
        own("logs/summary.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        checkpoints=final_checkpoints,
        translators=translator_sizes,
    script:
        "../scripts/summary.py"


rule overview_figures:
    """Draw the figures that compare the systems."""
    input:
        **rows("scores", "heads", "fitted", "probes", "arcs", "carried"),
        **rows("variants", "trials", "cuts", "steps", "comparisons"),
        curves=shared("curves/{name}.tsv", name=lambda w: [*variant_of(w).trainings]),
    output:
        report(directory(own("figures/overview")), patterns=["{figure}.png"], category="Figures"),
    log:
        own("logs/overview_figures.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        variants=sweep_files,
    script:
        "../scripts/overview_figures.py"


def example(variant):
    """Return the place of the translator whose heads and trees the first page draws, if any."""
    translators = [each for each in main_models(variant) if not each.pretrained]
    return next(iter(drawable(variant, translators)), None)


rule figures:
    """Draw one system's heads and trees."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
        selections=shared("selection/{language}/{system}.{direction}.json", direction=DIRECTIONS),
        heads=shared("heads/{language}/{system}.json"),
        untrained=shared("heads/{language}/{system}.json", system=lambda w: system_of(w).untrained),
        heldout=shared("heldout/{language}/{system}.jsonl"),
    output:
        report(
            directory(own("figures/{language}/{system}")),
            patterns=["{figure}.png"],
            category="Figures",
            subcategory="{system}, reading {language}",
        ),
    log:
        own("logs/figures.{language}.{system}.log"),
    localrule: PLAN.small_dumps
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.trees),
    params:
        **settings("extraction.max_length", "figures.sentences", "figures.heads"),
        system=system_of,
        is_example=lambda w: place(system_of(w)) == example(variant_of(w)),
    script:
        "../scripts/figures.py"


def is_selected(wildcards):
    return has_selection(variant_of(wildcards), system_of(wildcards))


def is_fitted(wildcards):
    return system_of(wildcards) in fitted_systems(variant_of(wildcards))


rule explore:
    """Write the interactive page on which a reader looks through one system's heads and trees."""
    input:
        dumps=shared("attention/{language}/{dump}.h5", dump=dumps_of),
        references=shared("references/{language}.jsonl"),
        reference_set=shared("references/{language}.json"),
        heads=shared("heads/{language}/{system}.json"),
        selection=shared("selection/{language}/{system}.add.json", when=is_selected),
        heldout=shared("heldout/{language}/{system}.jsonl", when=is_selected),
        parsers=shared("parsers/{language}/{system}", when=is_fitted),
    output:
        report(own("report/explorers/{language}/{system}.html"), category="Explorers"),
    log:
        own("logs/explore.{language}.{system}.log"),
    localrule: PLAN.small_dumps
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.trees),
    params:
        **settings("figures.explorer_sentences", "figures.method", "figures.protocol"),
        **settings("selection.sentences", "selection.objective", "selection.max_heads"),
        **settings("extraction.max_length"),
        system=system_of,
        users_code=figures_code,
    script:
        "../scripts/explore.py"


def table_names(wildcards):
    return wanted_tables(config_of(wildcards))


def explored(wildcards):
    return drawable(variant_of(wildcards), main_models(variant_of(wildcards)))


def scored_languages(wildcards):
    return list(variant_of(wildcards).references)


rule report:
    """Write the report's two pages, and copy the files that they show beside them."""
    input:
        **rows("scores", "fitted", "probes", "steps", "cuts", "bleu", "selections", "heads"),
        split=shared("corpus/split.json", when=setting("translators")),
        subwords=shared("subwords/subwords.model", when=setting("translators")),
        summary=[own("summary.md"), own("verdicts.json"), own(BRIEF)],
        tables=own("tables/{name}.{kind}", name=table_names, kind=TABLE_KINDS),
        shown_tables=own(f"tables/{SHOWN_TABLES}"),
        overview=own("figures/overview"),
        figures=own("figures/{place}", place=lambda w: example(variant_of(w))),
        explorers=own("report/explorers/{place}.html", place=explored),
        references=shared("references/{language}.jsonl", language=scored_languages),
    output:
        own("report/index.html"),
        own("report/details.html"),
        directory(own("report/files")),
    log:
        own("logs/report.log"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        checkpoints=final_checkpoints,
        translators=translator_sizes,
        config=lambda w: deciding_settings(variant_of(w).values),
        systems=lambda w: drawable(variant_of(w), variant_of(w).systems),
        languages=scored_languages,
        explorers=explored,
        example=lambda w: example(variant_of(w)),
    script:
        "../scripts/report.py"


def final_results(variant):
    """Return what a run makes by default. Snakemake remakes a deleted file only if it is here."""
    models, tables = main_models(variant), wanted_tables(variant.config)
    return [
        *["report/index.html", "report/details.html", "report/files"],
        *["summary.md", "verdicts.json", BRIEF],
        *[f"tables/{name}.{kind}" for name in tables for kind in TABLE_KINDS],
        *[f"report/explorers/{each}.html" for each in drawable(variant, models)],
        "figures/overview",
        *[f"figures/{each}" for each in drawable(variant, with_selection(variant, models))],
        *[f"trees/{place(each)}.mrg" for each in with_selection(variant, single_models(variant))],
    ]


rule provenance:
    """Write the config, the seeds, the versions and the inputs that gave the results.

    It runs last, so that until then these files describe the last run that came to its end.
    """
    input:
        results=own("{path}", path=final_results(PLAN.base)),
    output:
        [own(f"provenance/{name}") for name in SUMMARY],
    log:
        own("logs/provenance.log"),
    wildcard_constraints:
        variant="(?:)",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Sizes.light),
    params:
        config=deciding_settings(PLAN.base.values),
        seeds=PLAN.base.seeds(),
        stamp_code=False,
    script:
        "../scripts/provenance.py"
