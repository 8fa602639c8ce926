from itertools import chain

from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.reporting.canvas import write_figures
from balustrade.reporting.system import example_figures, featured_figures, system_figures
from balustrade.study.rows import HeadsRow, ScoreRow, SelectionRow, read_records

with running(snakemake), open_study(snakemake) as study:
    files, settings = snakemake.input, snakemake.params.settings
    heads, twin = read_records(HeadsRow, files.heads, files.twin)
    papers = system_figures(
        study.source,
        study.scorer().gold(),
        settings["sentences"],
        settings["heads"],
        read_records(SelectionRow, *files.selections),
        heads,
    )
    heldout = read_records(ScoreRow, files.heldout)
    featured = featured_figures(study, settings["sentences"], heads, twin, heldout)
    example = example_figures(study.source, study.scorer().gold(), heads)
    write_figures(
        snakemake.output[0], chain(papers, featured, example if settings["example"] else ())
    )
