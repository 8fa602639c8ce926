from pathlib import Path

from balustrade.pipeline.jobs import running
from balustrade.reporting.page import Contents, remove_others, write_report
from balustrade.reporting.results import Results
from balustrade.treebanks.reading import Treebank

with running(snakemake):
    results, params = Path(snakemake.output[0]).parents[1], snakemake.params
    remove_others(results, params.systems)
    first_trees = (next(iter(Treebank(path))) for path in snakemake.input.references)
    contents = Contents(
        Results(snakemake.input).outcome(params.checkpoints, params.translators),
        dict(zip(params.languages, first_trees, strict=True)),
        config=params.config,
        explorers=params.explorers,
        papers_figures=params.example and f"figures/{params.example}",
    )
    write_report(results, contents)
