from balustrade.corpus.datasets import read_comtrans, read_europarl
from balustrade.corpus.parallel import read_parallel, write_intersection
from balustrade.jobs.running import running

with running(snakemake):
    settings = snakemake.params.settings
    if settings["source"] == "comtrans":
        texts = read_comtrans(snakemake.input.texts[0])
    elif settings["source"] == "europarl":
        texts = read_europarl(snakemake.input.texts[0], settings["languages"])
    else:
        texts = [read_parallel(files, settings["encoding"]) for files in settings["files"]]
    outputs = dict(zip(settings["languages"], snakemake.output.text, strict=True))
    write_intersection(texts, settings["pivot"], outputs, snakemake.output.report)
