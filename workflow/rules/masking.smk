# Mask heads in each model under `masking.systems`, and cut arcs in those under `masking.cuts`.

from balustrade.planning.masking_sizes import cutting_need, language_model_need, translator_need
from balustrade.stages import masking as masking_stages


# One share of a test's trials. The table and the figure put the shares together.
rule mask_heads:
    input:
        inputs(masking_stages.mask_heads),
    output:
        f"{OUT}/masking/{{language}}/{{system}}.{{mask}}.{{share}}.jsonl",
    log:
        f"{OUT}/logs/mask_heads.{{language}}.{{system}}.{{mask}}.{{share}}.log",
    wildcard_constraints:
        system=PLAN.any_of(lambda run: run.translators),
        mask="zero|uniform",
        share="[1-9][0-9]*",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(translator_need)
    resources:
        **PLAN.resources(translator_need, gpu=True),
    params:
        **PLAN.params(masking_stages.mask_heads),
    script:
        "../scripts/mask_heads.py"


rule mask_pretrained_heads:
    input:
        inputs(masking_stages.mask_heads),
    output:
        f"{OUT}/masking/{{language}}/{{system}}.{{mask}}.{{share}}.jsonl",
    log:
        f"{OUT}/logs/mask_pretrained_heads.{{language}}.{{system}}.{{mask}}.{{share}}.log",
    wildcard_constraints:
        system=PLAN.any_of(lambda run: run.pretrained),
        mask="zero|uniform",
        share="[1-9][0-9]*",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(language_model_need)
    resources:
        **PLAN.resources(language_model_need, gpu=True),
    params:
        **PLAN.params(masking_stages.mask_heads),
    script:
        "../scripts/mask_heads.py"


# One share of the sentences.
rule cut_arcs:
    input:
        inputs(masking_stages.cut_arcs),
    output:
        f"{OUT}/cuts/{{language}}/{{system}}.{{share}}.jsonl",
    log:
        f"{OUT}/logs/cut_arcs.{{language}}.{{system}}.{{share}}.log",
    wildcard_constraints:
        system=PLAN.any_of(lambda run: run.pretrained),
        share="[1-9][0-9]*",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(cutting_need)
    resources:
        **PLAN.resources(cutting_need, gpu=True),
    params:
        **PLAN.params(masking_stages.cut_arcs),
    script:
        "../scripts/cut_arcs.py"
