from balustrade.experiment.jobs import logged
from balustrade.files import read_lines, write_json
from balustrade.scoring.bleu import bleu

with logged(snakemake.log[0]):
    languages = snakemake.wildcards.source, snakemake.wildcards.target
    texts = {name: list(read_lines(path)) for name, path in snakemake.input.items()}
    scores = bleu(**texts, languages=languages, tokenised=snakemake.params.tokenised)
    write_json(snakemake.output[0], {"system": "-".join(languages), **scores})
