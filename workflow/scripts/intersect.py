from balustrade.corpus.datasets import read_comtrans, read_europarl
from balustrade.corpus.parallel import read_parallel, write_intersection
from balustrade.pipeline.jobs import running

with running(snakemake):
    params = snakemake.params
    if params.source == "comtrans":
        texts = read_comtrans(snakemake.input.download)
    elif params.source == "europarl":
        texts = read_europarl(snakemake.input.download, params.languages)
    else:
        texts = [read_parallel(files, params.encoding) for files in params.files]
    outputs = dict(zip(params.languages, snakemake.output.text, strict=True))
    write_intersection(texts, params.pivot, outputs, snakemake.output.report)
