# The summary, the figures, the explorers, and the page that holds them together.

FIGURES = config["figures"]


rule summary:
    input:
        scores=SCORES,
        searches=SEARCHES,
    output:
        report(f"{OUT}/summary.md", category="Summary"),
    log:
        f"{OUT}/logs/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        code=code("summary"),
    script:
        "../scripts/summary.py"


rule overview_figures:
    input:
        scores=SCORES,
        heads=HEADS,
        curves=expand(rules.train.output.curve, training=TRAININGS),
    output:
        report(directory(f"{OUT}/figures/overview"), patterns=["{figure}.png"], category="Figures"),
    log:
        f"{OUT}/logs/overview_figures.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        code=code("overview_figures"),
    script:
        "../scripts/overview_figures.py"


rule figures:
    input:
        unpack(system_inputs),
        selections=expand(rules.select.output, direction=["add", "remove"], allow_missing=True),
        heads=rules.describe_heads.output[0],
    output:
        report(
            directory(f"{OUT}/figures/{{language}}/{{system}}"),
            patterns=["{figure}.png"],
            category="Figures",
            subcategory="{system}, reading {language}",
        ),
    log:
        f"{OUT}/logs/figures.{{language}}.{{system}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.trees()),
    params:
        sentences=FIGURES["sentences"],
        heads=FIGURES["heads"],
        max_length=EXTRACTION["max_length"],
        code=code("figures"),
    script:
        "../scripts/figures.py"


rule explore:
    input:
        unpack(system_inputs),
        selection=f"{OUT}/selection/{{language}}/{{system}}.add.json",
        heads=rules.describe_heads.output[0],
    output:
        report(f"{OUT}/report/explorers/{{language}}/{{system}}.html", category="Explorers"),
    log:
        f"{OUT}/logs/explore.{{language}}.{{system}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.trees()),
    params:
        sentences=FIGURES["explorer_sentences"],
        max_length=EXTRACTION["max_length"],
        code=code("explore"),
    script:
        "../scripts/explore.py"


rule report:
    input:
        summary=rules.summary.output[0],
        tables=[f"{OUT}/tables/{name}.md" for name in TABLES],
        others=[f"{OUT}/tables/{name}.{suffix}" for name in TABLES for suffix in ("tsv", "tex")],
        figures=[*rules.overview_figures.output, *files("figures/{language}/{name}", PICTURED)],
        explorers=files("report/explorers/{language}/{name}.html", PICTURED),
    output:
        f"{OUT}/report/index.html",
    log:
        f"{OUT}/logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        code=code("report"),
    script:
        "../scripts/report.py"
