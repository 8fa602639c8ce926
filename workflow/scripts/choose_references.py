from dataclasses import asdict

from balustrade.experiment.jobs import logged
from balustrade.experiment.references import choose_references, model_lengths
from balustrade.experiment.sources import model_folder
from balustrade.files import read_json, write_json, write_lines
from balustrade.syntax.treebank import Treebank
from balustrade.text import read_lines

with logged(snakemake.log[0]):
    params = snakemake.params
    models = [
        (model_folder(each, snakemake.input.models), each["prefix"]) for each in params.models
    ]
    chosen, skipped = choose_references(
        Treebank(snakemake.input.trees),
        model_lengths(snakemake.input.subwords, models),
        (line for path in snakemake.input.training for line in read_lines(path)),
        params.sentences,
        params.max_length,
    )
    write_lines(snakemake.output.trees, (tree.to_json() for tree in chosen))
    about = {**snakemake.wildcards, **read_json(snakemake.input.about), "sentences": len(chosen)}
    about |= {"skipped": asdict(skipped), "stripped": params.stripped}
    write_json(snakemake.output.about, about)
