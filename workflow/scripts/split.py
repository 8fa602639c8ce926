from balustrade.corpus.parallel import SplitSettings, split_files
from balustrade.pipeline.jobs import running

with running(snakemake):
    params = snakemake.params
    sizes = params.development, params.evaluation, params.max_training
    split_files(
        snakemake.input.corpus,
        snakemake.input.treebank_sentences,
        {part: snakemake.output[part] for part in ("train", "dev", "eval")},
        snakemake.output.report,
        SplitSettings(*sizes, params.shuffle, params.seed),
    )
