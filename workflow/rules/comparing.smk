# Test the difference between the systems of each pair under `comparisons`.

from balustrade.stages import differences as comparing_stages


rule compare:
    input:
        inputs(comparing_stages.compare),
    output:
        f"{OUT}/comparisons/{{language}}/{{system}}/{{other}}.jsonl",
    log:
        f"{OUT}/logs/compare.{{language}}.{{system}}.minus.{{other}}.log",
    wildcard_constraints:
        other=r"[^/]+",
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.fitting),
    params:
        **PLAN.params(comparing_stages.compare),
    script:
        "../scripts/compare.py"
