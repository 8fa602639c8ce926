from balustrade.corpus.comtrans import read_comtrans
from balustrade.corpus.europarl import read_europarl
from balustrade.corpus.parallel import read_parallel, write_intersection
from balustrade.experiment.jobs import logged

with logged(snakemake.log[0]):
    params = snakemake.params
    readers = {
        "comtrans": lambda: read_comtrans(snakemake.input[0]),
        "europarl": lambda: read_europarl(snakemake.input[0], params.languages),
        "files": lambda: [read_parallel(files, params.encoding) for files in params.files],
    }
    write_intersection(
        readers[params.source](),
        params.pivot,
        dict(zip(params.languages, snakemake.output.text, strict=True)),
        snakemake.output.report,
    )
