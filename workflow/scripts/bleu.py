from balustrade.jobs.running import running
from balustrade.scoring.bleu import bleu
from balustrade.study.rows import BleuRow, write_records
from balustrade.support.text import read_lines

with running(snakemake):
    files = snakemake.input
    texts = [[*read_lines(path)] for path in (files.translations, files.references, files.sources)]
    row = BleuRow(snakemake.wildcards.translator, bleu(*texts, **snakemake.params.settings))
    write_records(snakemake.output[0], BleuRow, [row])
