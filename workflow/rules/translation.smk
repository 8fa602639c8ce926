# Train a translator for each ordered pair of languages, and score its translations.

from balustrade.stages import translation as translation_stages
from balustrade.config.systems import snapshot_name


# Its output is temporary, so it runs just when a training is about to, and no other time.
rule keep_model:
    output:
        temp(f"{OUT}/earlier/.{{training}}.kept"),
    log:
        f"{OUT}/logs/keep_model.{{training}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    script:
        "../scripts/keep_model.py"


# Its settings have the training version in the place of a hash of its code.
# It has an output for each snapshot, so a variant with other snapshots gets its own rule.
for suffix, snapshots, variants in PLAN.grouped(lambda each: each.snapshots):

    rule:
        name:
            f"train{suffix}"
        input:
            inputs(translation_stages.train),
            kept=f"{OUT}/earlier/.{{training}}.kept",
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
