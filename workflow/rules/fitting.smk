# Fit parsers to each system's attention, and score its probes in the other languages that it reads.

from balustrade.stages import fitting as fitting_stages
from balustrade.stages import series as series_stages


rule fit_parsers:
    input:
        inputs(fitting_stages.fit_parsers),
    output:
        parsers=directory(f"{OUT}/parsers/{{language}}/{{system}}"),
        rows=f"{OUT}/fitted/{{language}}/{{system}}.jsonl",
        probes=f"{OUT}/probes/{{language}}/{{system}}.jsonl",
        arcs=f"{OUT}/arcs/{{language}}/{{system}}.jsonl",
    log:
        f"{OUT}/logs/fit_parsers.{{language}}.{{system}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.fitting),
    params:
        **PLAN.params(fitting_stages.fit_parsers),
    script:
        "../scripts/fit_parsers.py"


rule carry_probes:
    input:
        inputs(fitting_stages.carry_probes),
    output:
        f"{OUT}/transfer/{{language}}/{{system}}.jsonl",
    log:
        f"{OUT}/logs/carry_probes.{{language}}.{{system}}.log",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.scoring),
    params:
        **PLAN.params(fitting_stages.carry_probes),
    script:
        "../scripts/carry_probes.py"


# One job dumps and fits, so that the dumps of a long series never pile up.
rule measure_step:
    input:
        inputs(series_stages.measure_step),
    output:
        f"{OUT}/steps/{{language}}/{{system}}/{{step}}.json",
    log:
        f"{OUT}/logs/measure_step.{{language}}.{{system}}.{{step}}.log",
    wildcard_constraints:
        step=r"[^/]+",
    conda:
        ENVIRONMENT
    threads: PLAN.threads(Sizes.step)
    resources:
        **PLAN.resources(Sizes.step, gpu=True),
    params:
        **PLAN.params(series_stages.measure_step),
    script:
        "../scripts/measure_step.py"
