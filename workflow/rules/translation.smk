# Train a translator for each ordered pair of languages, and score its translations.

from balustrade.config.systems import snapshot_name
from balustrade.jobs.earlier_models import keep
from balustrade.stages import translation as translation_stages

# Snakemake deletes a job's outputs before it runs the job, so every model is also in earlier/.
if workflow.is_main_process:
    for each in PLAN.runs:
        for name in each.trainings:
            keep(Path(each.folder), name)


# Its settings have the training version in the place of a hash of its code.
# It has an output for each snapshot, so a variant with other snapshots gets its own rule.
for suffix, snapshots, variants in PLAN.grouped(lambda each: each.snapshots):

    rule:
        name:
            f"train{suffix}"
        input:
            inputs(translation_stages.train),
        output:
            model=directory(f"{OUT}/models/{{training}}"),
            snapshots=[
                directory(snapshot_name(f"{OUT}/models/{{training}}", percent))
                for percent in snapshots
            ],
            curve=f"{OUT}/curves/{{training}}.tsv",
        log:
            f"{OUT}/logs/train.{{training}}.log",
        wildcard_constraints:
            variant=variants,
        priority: 1
        conda:
            ENVIRONMENT
        threads: PLAN.threads(Sizes.translating)
        resources:
            **PLAN.training_resources(),
        params:
            **PLAN.params(translation_stages.train),
            # No output: Snakemake deletes a failed job's outputs.
            checkpoints=f"{OUT}/checkpoints/{{training}}",
        script:
            "../scripts/train.py"


rule initialise:
    input:
        inputs(translation_stages.initialise),
    output:
        directory(f"{OUT}/models/{UNTRAINED}"),
    log:
        f"{OUT}/logs/initialise.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.initialising),
    params:
        **PLAN.params(translation_stages.initialise),
    script:
        "../scripts/initialise.py"


rule translate:
    input:
        inputs(translation_stages.translate),
    output:
        f"{OUT}/translations/{{translator}}.txt",
    log:
        f"{OUT}/logs/translate.{{translator}}.log",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.translating)
    resources:
        **PLAN.resources(Sizes.translating, gpu=True),
    params:
        **PLAN.params(translation_stages.translate),
    script:
        "../scripts/translate.py"


rule bleu:
    input:
        inputs(translation_stages.bleu),
    output:
        f"{OUT}/translations/{{translator}}.bleu.json",
    log:
        f"{OUT}/logs/bleu.{{translator}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(translation_stages.bleu),
    script:
        "../scripts/bleu.py"
