# Gather the paper's four tables.

TABLE_2_ROWS = [
    (language, system)
    for language in SCORED
    for system in [*BASELINES, *(system for read, system in ENCODERS if read == language)]
]
TABLE_3_ROWS = [(*encoder, direction) for encoder in TRAINED for direction in ("add", "remove")]


rule tables:
    input:
        bleu=[f"{OUT}/translations/{pair}.bleu.json" for pair in PAIRS],
        scores=["{}/scores/{}/{}.json".format(OUT, *row) for row in TABLE_2_ROWS],
        references=expand(rules.choose_references.output.about, language=SCORED),
        selections=["{}/selection/{}/{}.{}.json".format(OUT, *row) for row in TABLE_3_ROWS],
    output:
        expand(
            f"{OUT}/tables/{{table}}.{{suffix}}",
            table=["bleu", "trees", "selection", "layers"],
            suffix=["tsv", "md", "tex"],
        ),
    log:
        f"{OUT}/logs/tables.log",
    localrule: True
    resources:
        mem_mb=500,
        runtime=10,
    params:
        code=code("tables"),
    script:
        "../scripts/tables.py"


def closing_words():
    """Table 2 and where the rest is, if this run was asked for the tables."""
    table = Path(OUT, "tables/trees.md")
    if not table.exists():
        return f"The results are in {OUT}/."
    return (
        f"\n{table.read_text(encoding='utf-8')}\n"
        f"Tables 1 to 4 are in {OUT}/tables/, as TSV, Markdown and LaTeX.\n"
        f"Models, attention dumps, trees and logs are in the other folders of {OUT}/."
    )
