from dataclasses import asdict

from balustrade.corpus.subwords import Subwords
from balustrade.experiment.jobs import logged
from balustrade.experiment.references import choose_references
from balustrade.files import read_json, read_lines, write_json, write_lines
from balustrade.syntax.treebank import read_treebank

with logged(snakemake.log[0]):
    chosen, skipped = choose_references(
        read_treebank(snakemake.input.trees).references,
        Subwords.load(snakemake.input.subwords),
        read_lines(snakemake.input.training),
        snakemake.params.sentences,
        snakemake.params.max_length,
    )
    write_lines(snakemake.output.trees, (tree.to_json() for tree in chosen))
    about = {**snakemake.wildcards, **read_json(snakemake.input.about), "sentences": len(chosen)}
    write_json(snakemake.output.about, about | {"skipped": asdict(skipped)})
