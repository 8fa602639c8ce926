from pathlib import Path

from balustrade.experiment.jobs import logged
from balustrade.files import read_json
from balustrade.report.tables import fair, heads, paper, variants

MAKERS = {
    "bleu": paper.bleu_tables,
    "trees": paper.trees_tables,
    "selection": paper.selection_tables,
    "fair": fair.fair_tables,
    "heldout": fair.heldout_tables,
    "heads": heads.heads_tables,
    "seeds": variants.seeds_tables,
    "learning": variants.learning_tables,
}

with logged(snakemake.log[0]):
    records = {name: [*map(read_json, paths)] for name, paths in snakemake.input.items()}
    for table in MAKERS[snakemake.params.kind](**records):
        table.write(Path(snakemake.output[0]).parent)
