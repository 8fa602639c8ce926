# Gather the paper's four tables.

TABLE_2_ROWS = [
    (language, system)
    for language in SCORED
    for system in [*BASELINES, *(system for read, system in ENCODERS if read == language)]
]
TABLE_3_ROWS = [(*encoder, direction) for encoder in TRAINED for direction in ("add", "remove")]


rule bleu_table:
    input:
        systems=[f"{OUT}/translations/{pair}.bleu.json" for pair in PAIRS],
    output:
        table_files("bleu"),
    log:
        f"{OUT}/logs/bleu_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule trees_table:
    input:
        scores=["{}/scores/{}/{}.json".format(OUT, *row) for row in TABLE_2_ROWS],
        references=expand(rules.choose_references.output.about, language=SCORED),
    output:
        table_files("trees"),
    log:
        f"{OUT}/logs/trees_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule selection_tables:
    input:
        selections=["{}/selection/{}/{}.{}.json".format(OUT, *row) for row in TABLE_3_ROWS],
        references=expand(rules.choose_references.output.about, language=SCORED),
    output:
        table_files("selection", "layers"),
    log:
        f"{OUT}/logs/selection_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        code=code("tables"),
    script:
        "../scripts/tables.py"
