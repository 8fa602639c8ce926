from pathlib import Path

from balustrade.jobs.result_rows import read_outcome
from balustrade.jobs.running import running
from balustrade.reporting.report import Contents, remove_others, write_report
from balustrade.treebanks.reading import Treebank

with running(snakemake):
    results, settings = Path(snakemake.output[0]).parents[1], snakemake.params.settings
    remove_others(results, settings["systems"])
    first_trees = (next(iter(Treebank(path))) for path in snakemake.input.references)
    contents = Contents(
        read_outcome(snakemake),
        dict(zip(settings["languages"], first_trees, strict=True)),
        **{key: settings[key] for key in ("tables", "config", "explorers", "papers_figures")},
    )
    write_report(results, contents)
