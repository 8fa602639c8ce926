from pathlib import Path

from balustrade.experiment.jobs import logged
from balustrade.files import read_json
from balustrade.report.render import write_bleu, write_selection, write_trees

with logged(snakemake.log[0]):
    writers = {
        "bleu_table": write_bleu,
        "trees_table": write_trees,
        "selection_tables": write_selection,
    }
    records = {name: [*map(read_json, paths)] for name, paths in snakemake.input.items()}
    writers[snakemake.rule](Path(snakemake.output[0]).parent, **records)
