# The tables, the summary, the figures, the explorers, and the pages that hold them together.

from balustrade.stages import report as report_stages
from balustrade.jobs.logs import BRIEF
from balustrade.jobs.provenance import SUMMARY
from balustrade.jobs.tables import wanted_tables

# A variant that wants other tables gets its own rule.
for suffix, names, variants in PLAN.grouped(wanted_tables):

    rule:
        name:
            f"tables{suffix}"
        input:
            inputs(report_stages.tables),
        output:
            [report(f"{OUT}/tables/{name}.tsv", category="Tables") for name in names],
            [f"{OUT}/tables/{name}.{kind}" for name in names for kind in ("md", "tex")],
        log:
            f"{OUT}/logs/tables.log",
        wildcard_constraints:
            variant=variants,
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **PLAN.resources(Sizes.light),
        params:
            **PLAN.params(report_stages.tables),
        script:
            "../scripts/tables.py"


rule summary:
    input:
        inputs(report_stages.summary),
    output:
        report(f"{OUT}/summary.md", category="Summary"),
        f"{OUT}/verdicts.json",
        f"{OUT}/{BRIEF}",
    log:
        f"{OUT}/logs/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(report_stages.summary),
    script:
        "../scripts/summary.py"


rule overview_figures:
    input:
        inputs(report_stages.overview_figures),
    output:
        report(directory(f"{OUT}/figures/overview"), patterns=["{figure}.png"], category="Figures"),
    log:
        f"{OUT}/logs/overview_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(report_stages.overview_figures),
    script:
        "../scripts/overview_figures.py"


rule figures:
    input:
        inputs(report_stages.figures),
    output:
        report(
            directory(f"{OUT}/figures/{{language}}/{{system}}"),
            patterns=["{figure}.png"],
            category="Figures",
            subcategory="{system}, reading {language}",
        ),
    log:
        f"{OUT}/logs/figures.{{language}}.{{system}}.log",
    localrule: SMALL_DUMPS
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.trees),
    params:
        **PLAN.params(report_stages.figures),
    script:
        "../scripts/figures.py"


rule explore:
    input:
        inputs(report_stages.explore),
    output:
        report(f"{OUT}/report/explorers/{{language}}/{{system}}.html", category="Explorers"),
    log:
        f"{OUT}/logs/explore.{{language}}.{{system}}.log",
    localrule: SMALL_DUMPS
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.trees),
    params:
        **PLAN.params(report_stages.explore),
    script:
        "../scripts/explore.py"


rule report:
    input:
        inputs(report_stages.report),
    output:
        f"{OUT}/report/index.html",
        f"{OUT}/report/details.html",
        directory(f"{OUT}/report/files"),
    log:
        f"{OUT}/logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(report_stages.report),
    script:
        "../scripts/report.py"


# It runs last, so that until then these files describe the last run that came to its end.
rule provenance:
    input:
        inputs(report_stages.provenance),
    output:
        [f"{OUT}/provenance/{name}" for name in SUMMARY],
    log:
        f"{OUT}/logs/provenance.log",
    wildcard_constraints:
        variant="(?:)",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        **PLAN.params(report_stages.provenance),
    script:
        "../scripts/provenance.py"
