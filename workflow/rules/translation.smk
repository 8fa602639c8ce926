# Train a translator for each ordered pair of languages, and score its translations.


rule train:
    input:
        data=[f"{OUT}/subwords/train.{{source}}.npy", f"{OUT}/subwords/train.{{target}}.npy"],
        development=[f"{OUT}/subwords/dev.{{source}}.npy", f"{OUT}/subwords/dev.{{target}}.npy"],
        subwords=rules.learn_subwords.output[0],
    output:
        model=directory(f"{OUT}/models/{{source}}-{{target}}"),
        curve=f"{OUT}/curves/{{source}}-{{target}}.tsv",
    log:
        f"{OUT}/logs/train.{{source}}-{{target}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: SIZES.threads
    resources:
        **SITE.resources(training_need, GPU),
    params:
        model=config["model"],
        training=recipe,
        # No output: Snakemake deletes a failed job's outputs.
        checkpoints=f"{OUT}/checkpoints/{{source}}-{{target}}",
        seed=config["seed"],
        code=code("train"),
    script:
        "../scripts/train.py"


rule initialise:
    input:
        rules.learn_subwords.output[0],
    output:
        directory(f"{OUT}/models/{UNTRAINED}"),
    log:
        f"{OUT}/logs/initialise.log",
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(Sizes(config, gpu=False).inference(0)),
    params:
        model=config["model"],
        seed=config["seed"],
        code=code("initialise"),
    script:
        "../scripts/initialise.py"


rule translate:
    input:
        model=rules.train.output.model,
        ids=f"{OUT}/subwords/eval.{{source}}.npy",
    output:
        f"{OUT}/translations/{{source}}-{{target}}.txt",
    log:
        f"{OUT}/logs/translate.{{source}}-{{target}}.log",
    conda:
        ENVIRONMENT
    threads: SIZES.threads
    resources:
        **SITE.resources(SIZES.inference(config["corpus"]["evaluation"]), GPU),
    params:
        code=code("translate"),
    script:
        "../scripts/translate.py"


rule bleu:
    input:
        translations=rules.translate.output[0],
        sources=f"{OUT}/corpus/eval.{{source}}.txt",
        references=f"{OUT}/corpus/eval.{{target}}.txt",
    output:
        f"{OUT}/translations/{{source}}-{{target}}.bleu.json",
    log:
        f"{OUT}/logs/bleu.{{source}}-{{target}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        tokenised=TOKENISED,
        code=code("bleu"),
    script:
        "../scripts/bleu.py"
