from balustrade.corpus.parallel import split_files
from balustrade.jobs.running import running

with running(snakemake):
    split_files(
        snakemake.input.corpus,
        snakemake.input.treebank_sentences,
        {part: snakemake.output[part] for part in ("train", "dev", "eval")},
        snakemake.output.report,
        snakemake.params.settings["split"],
    )
