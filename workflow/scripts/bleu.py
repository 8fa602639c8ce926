from balustrade.experiment.jobs import logged
from balustrade.files import write_json
from balustrade.scoring.bleu import bleu
from balustrade.text import read_lines

with logged(snakemake.log[0]):
    translations, sources, references = ([*read_lines(path)] for path in snakemake.input)
    languages, tokenised = snakemake.params.languages, snakemake.params.tokenised
    scores = bleu(translations, references, sources, languages, tokenised)
    write_json(snakemake.output[0], {"system": snakemake.wildcards.translator, **scores})
