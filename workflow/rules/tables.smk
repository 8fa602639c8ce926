# Gather the paper's four tables, and ours.

ABOUT_REFERENCES = expand(rules.choose_references.output.about, language=SCORED)
SCORES = files("scores/{language}/{name}.json", SYSTEMS)
SEARCHED = [each for each in SYSTEMS if each.role in ("main", "untrained")]
SEARCHES = files("heldout/{language}/{name}.json", SEARCHED)
HEADS = files("heads/{language}/{name}.json", DESCRIBED)
SELECTIONS = [
    f"{stem}.{direction}.json"
    for stem in files("selection/{language}/{name}", MAIN)
    for direction in ("add", "remove")
]
ROLES = {each.role for each in SYSTEMS}

# Those that this config asks for, in the report's order.
TABLES = [
    *["bleu"] * bool(TRAININGS),
    *["trees", "selection", "layers", "scores", "heldout", "controls"],
    *["branching", "labels", "lengths"],
    *["heads", "classes"] * bool(HEADS),
    *["seeds"] * ("seed" in ROLES),
    *["learning"] * ("snapshot" in ROLES),
]


rule bleu_table:
    input:
        systems=expand(rules.bleu.output, translator=TRAININGS),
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
        kind="bleu",
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule trees_table:
    input:
        scores=files("scores/{language}/{name}.json", PAPER_SYSTEMS),
        references=ABOUT_REFERENCES,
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
        kind="trees",
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule selection_tables:
    input:
        selections=SELECTIONS,
        references=ABOUT_REFERENCES,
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
        kind="selection",
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule fair_tables:
    input:
        scores=SCORES,
        references=ABOUT_REFERENCES,
    output:
        table_files("scores", "controls", "branching", "labels", "lengths"),
    log:
        f"{OUT}/logs/fair_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        kind="fair",
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule heldout_table:
    input:
        searches=SEARCHES,
        references=ABOUT_REFERENCES,
    output:
        table_files("heldout"),
    log:
        f"{OUT}/logs/heldout_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        kind="heldout",
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule heads_tables:
    input:
        heads=HEADS,
    output:
        table_files("heads", "classes"),
    log:
        f"{OUT}/logs/heads_tables.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        kind="heads",
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule seeds_table:
    input:
        scores=SCORES,
    output:
        table_files("seeds"),
    log:
        f"{OUT}/logs/seeds_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        kind="seeds",
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule learning_table:
    input:
        scores=SCORES,
        heads=HEADS,
        bleu=expand(rules.bleu.output, translator=TRANSLATORS),
    output:
        table_files("learning"),
    log:
        f"{OUT}/logs/learning_table.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SITE.resources(SIZES.light()),
    params:
        kind="learning",
        code=code("tables"),
    script:
        "../scripts/tables.py"
