from balustrade.pipeline.jobs import running
from balustrade.scoring.bleu import bleu
from balustrade.study.records import write_records
from balustrade.study.rows import BleuRow
from balustrade.support.text import read_lines

with running(snakemake):
    files, params = snakemake.input, snakemake.params
    texts = [[*read_lines(path)] for path in (files.translations, files.references, files.sources)]
    score = bleu(*texts, languages=params.languages, tokenised=params.tokenised)
    write_records(snakemake.output[0], BleuRow, [BleuRow(snakemake.wildcards.translator, score)])
