from itertools import chain

from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.reporting.figures.canvas import write_figures
from balustrade.reporting.figures.featured import featured_figures
from balustrade.reporting.figures.system import example_figures, system_figures
from balustrade.results.rows import HeadsRow, ScoreRow, SelectionRow
from balustrade.results.storage import read_records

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
