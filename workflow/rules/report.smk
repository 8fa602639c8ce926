# The tables, the summary, the figures, the explorers, and the page that holds them together.

from balustrade.experiment.stages import report as report_stages
from balustrade.experiment.tables import TABLES


rule table:
    input:
        unpack(PLAN.inputs(report_stages.table)),
    output:
        report(f"{OUT}/tables/{{table}}.tsv", category="Tables"),
        f"{OUT}/tables/{{table}}.md",
        f"{OUT}/tables/{{table}}.tex",
    log:
        f"{OUT}/logs/table.{{table}}.log",
    wildcard_constraints:
        table=one_of(TABLES),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        settings=PLAN.settings(report_stages.table),
        code=code("table"),
    script:
        "../scripts/table.py"


rule summary:
    input:
        unpack(PLAN.inputs(report_stages.summary)),
    output:
        report(f"{OUT}/summary.md", category="Summary"),
        f"{OUT}/verdicts.json",
    log:
        f"{OUT}/logs/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        code=code("summary"),
    script:
        "../scripts/summary.py"


rule overview_figures:
    input:
        unpack(PLAN.inputs(report_stages.overview_figures)),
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
        settings=PLAN.settings(report_stages.overview_figures),
        code=code("overview_figures"),
    script:
        "../scripts/overview_figures.py"


rule figures:
    input:
        unpack(PLAN.inputs(report_stages.figures)),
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
        settings=PLAN.settings(report_stages.figures),
        code=code("figures"),
    script:
        "../scripts/figures.py"


rule explore:
    input:
        unpack(PLAN.inputs(report_stages.explore)),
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
        settings=PLAN.settings(report_stages.explore),
        code=code("explore"),
    script:
        "../scripts/explore.py"


rule report:
    input:
        unpack(PLAN.inputs(report_stages.report)),
    output:
        f"{OUT}/report/index.html",
        directory(f"{OUT}/report/files"),
    log:
        f"{OUT}/logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **PLAN.resources(Sizes.light),
    params:
        settings=PLAN.settings(report_stages.report),
        code=code("report"),
    script:
        "../scripts/report.py"
