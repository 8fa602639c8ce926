# Dump attention, extract trees from it, score them, and select heads.

EXTRACTION = config["extraction"]


rule dump:
    input:
        model=f"{OUT}/models/{{system}}",
        references=rules.choose_references.output.trees,
    output:
        f"{OUT}/attention/{{language}}/{{system}}.h5",
    log:
        f"{OUT}/logs/dump.{{language}}.{{system}}.log",
    conda:
        ENVIRONMENT
    threads: SIZES.threads
    resources:
        **SITE.resources(SIZES.inference(EXTRACTION["sentences"]), GPU),
    params:
        code=code("dump"),
    script:
        "../scripts/dump.py"


rule extract:
    input:
        rules.dump.output[0],
    output:
        brackets=f"{OUT}/trees/{{language}}/{{system}}.mrg",
        spans=f"{OUT}/trees/{{language}}/{{system}}.jsonl",
    log:
        f"{OUT}/logs/extract.{{language}}.{{system}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.trees()),
    params:
        layer_means=EXTRACTION["layer_means"],
        code=code("extract"),
    script:
        "../scripts/extract.py"


rule score:
    input:
        dump=rules.dump.output[0],
        references=rules.choose_references.output.trees,
    output:
        f"{OUT}/scores/{{language}}/{{system}}.json",
    log:
        f"{OUT}/logs/score.{{language}}.{{system}}.log",
    wildcard_constraints:
        system="|".join([UNTRAINED, *PAIRS]),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.trees()),
    params:
        layer_means=EXTRACTION["layer_means"],
        max_length=EXTRACTION["max_length"],
        code=code("score"),
    script:
        "../scripts/score.py"


rule score_baselines:
    input:
        # A baseline needs only the subwords, which are the same in all of a language's dumps.
        dump=f"{OUT}/attention/{{language}}/{UNTRAINED}.h5",
        references=rules.choose_references.output.trees,
    output:
        **{name: f"{OUT}/scores/{{language}}/{name}.json" for name in BASELINES},
    log:
        f"{OUT}/logs/score_baselines.{{language}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        max_length=EXTRACTION["max_length"],
        code=code("score_baselines"),
    script:
        "../scripts/score_baselines.py"


rule select:
    input:
        dump=rules.dump.output[0],
        references=rules.choose_references.output.trees,
    output:
        f"{OUT}/selection/{{language}}/{{system}}.{{direction}}.json",
    log:
        f"{OUT}/logs/select.{{language}}.{{system}}.{{direction}}.log",
    wildcard_constraints:
        direction="add|remove",
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.selection()),
    params:
        first=config["selection"]["sentences"],
        layer_means=EXTRACTION["layer_means"],
        max_length=EXTRACTION["max_length"],
        code=code("select_heads"),
    script:
        "../scripts/select_heads.py"
