from balustrade.corpus.comtrans import read_comtrans
from balustrade.corpus.parallel import read_parallel, write_intersection
from balustrade.experiment.jobs import logged

with logged(snakemake.log[0]):
    params = snakemake.params
    own = [read_parallel(files, params.encoding) for files in params.files]
    write_intersection(
        own or read_comtrans(snakemake.input[0]),
        params.pivot,
        dict(zip(params.languages, snakemake.output.text, strict=True)),
        snakemake.output.report,
    )
