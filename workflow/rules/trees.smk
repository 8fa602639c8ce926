# Extract trees from the attention, score them, select heads and describe them.


rule extract:
    input:
        f"{OUT}/attention/{{language}}/{{system}}.h5",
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


# With all heads: each method and baseline under each protocol, and the controls.
rule score:
    input:
        unpack(system_inputs),
    output:
        f"{OUT}/scores/{{language}}/{{system}}.json",
    log:
        f"{OUT}/logs/score.{{language}}.{{system}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.trees()),
    params:
        system=about_system,
        plan=plan,
        layer_means=EXTRACTION["layer_means"],
        max_length=EXTRACTION["max_length"],
        code=code("score"),
    script:
        "../scripts/score.py"


# The paper's two searches, for Tables 3 and 4.
rule select:
    input:
        unpack(system_inputs),
    output:
        f"{OUT}/selection/{{language}}/{{system}}.{{direction}}.json",
    log:
        f"{OUT}/logs/select.{{language}}.{{system}}.{{direction}}.log",
    wildcard_constraints:
        direction="add|remove",
    conda:
        ENVIRONMENT
    threads: SIZES.selection().threads
    resources:
        **SITE.resources(SIZES.selection()),
    params:
        selection=config["selection"],
        layer_means=EXTRACTION["layer_means"],
        max_length=EXTRACTION["max_length"],
        code=code("select_heads"),
    script:
        "../scripts/select_heads.py"


# Head addition for each method under each protocol, scored on held-out sentences.
rule search:
    input:
        unpack(system_inputs),
    output:
        f"{OUT}/heldout/{{language}}/{{system}}.json",
    log:
        f"{OUT}/logs/search.{{language}}.{{system}}.log",
    conda:
        ENVIRONMENT
    threads: SIZES.analysis().threads
    resources:
        **SITE.resources(SIZES.analysis()),
    params:
        system=about_system,
        plan=plan,
        selection=config["selection"],
        max_length=EXTRACTION["max_length"],
        code=code("search"),
    script:
        "../scripts/search.py"


rule describe_heads:
    input:
        unpack(system_inputs),
    output:
        f"{OUT}/heads/{{language}}/{{system}}.json",
    log:
        f"{OUT}/logs/describe_heads.{{language}}.{{system}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.analysis()),
    params:
        system=about_system,
        max_length=EXTRACTION["max_length"],
        code=code("describe_heads"),
    script:
        "../scripts/describe_heads.py"
