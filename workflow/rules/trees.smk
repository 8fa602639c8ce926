# Dump each encoder's attention, extract trees from it, score them, and select and describe heads.

from balustrade.stages import trees as tree_stages

# Otherwise, the jobs that read a dump go to the scheduler, and leave the login node alone.
SMALL_DUMPS = all(run.sizes.small_dumps for run in PLAN.runs)


rule dump:
    input:
        inputs(tree_stages.dump),
    output:
        f"{OUT}/attention/{{language}}/{{system}}.h5",
    log:
        f"{OUT}/logs/dump.{{language}}.{{system}}.log",
    wildcard_constraints:
        system=PLAN.any_of(lambda run: [each.name for each in run.systems if not each.pretrained]),
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.dumping)
    resources:
        **PLAN.resources(Sizes.dumping, gpu=True),
    params:
        **PLAN.params(tree_stages.dump),
    script:
        "../scripts/dump.py"


rule dump_pretrained:
    input:
        inputs(tree_stages.dump_pretrained),
    output:
        f"{OUT}/attention/{{language}}/{{system}}.h5",
    log:
        f"{OUT}/logs/dump_pretrained.{{language}}.{{system}}.log",
    wildcard_constraints:
        system=PLAN.any_of(lambda run: [each.name for each in run.systems if each.pretrained]),
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.pretrained)
    resources:
        **PLAN.resources(Sizes.pretrained, gpu=True),
    params:
        **PLAN.params(tree_stages.dump_pretrained),
    script:
        "../scripts/dump_pretrained.py"


rule extract:
    input:
        inputs(tree_stages.extract),
    output:
        brackets=f"{OUT}/trees/{{language}}/{{system}}.mrg",
        spans=f"{OUT}/trees/{{language}}/{{system}}.jsonl",
    log:
        f"{OUT}/logs/extract.{{language}}.{{system}}.log",
    localrule: SMALL_DUMPS
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.trees),
    params:
        **PLAN.params(tree_stages.extract),
    script:
        "../scripts/extract.py"


# With all heads: each method and baseline under each protocol, and the controls.
rule score:
    input:
        inputs(tree_stages.score),
    output:
        f"{OUT}/scores/{{language}}/{{system}}.jsonl",
    log:
        f"{OUT}/logs/score.{{language}}.{{system}}.log",
    localrule: SMALL_DUMPS
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.scoring),
    params:
        **PLAN.params(tree_stages.score),
    script:
        "../scripts/score.py"


# The paper's two searches, for Tables 3 and 4.
rule select_heads:
    input:
        inputs(tree_stages.select_heads),
    output:
        f"{OUT}/selection/{{language}}/{{system}}.{{direction}}.json",
    log:
        f"{OUT}/logs/select_heads.{{language}}.{{system}}.{{direction}}.log",
    wildcard_constraints:
        direction="add|remove",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.selection)
    resources:
        **PLAN.resources(Sizes.selection),
    params:
        **PLAN.params(tree_stages.select_heads),
    script:
        "../scripts/select_heads.py"


# Head addition for each method under each protocol, scored on held-out sentences.
rule score_heldout:
    input:
        inputs(tree_stages.score_heldout),
    output:
        f"{OUT}/heldout/{{language}}/{{system}}.jsonl",
    log:
        f"{OUT}/logs/score_heldout.{{language}}.{{system}}.log",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.analysis)
    resources:
        **PLAN.resources(Sizes.analysis),
    params:
        **PLAN.params(tree_stages.score_heldout),
    script:
        "../scripts/score_heldout.py"


rule describe_heads:
    input:
        inputs(tree_stages.describe_heads),
    output:
        f"{OUT}/heads/{{language}}/{{system}}.json",
    log:
        f"{OUT}/logs/describe_heads.{{language}}.{{system}}.log",
    localrule: SMALL_DUMPS
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.scoring),
    params:
        **PLAN.params(tree_stages.describe_heads),
    script:
        "../scripts/describe_heads.py"
