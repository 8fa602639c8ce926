from itertools import chain

from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.reporting.canvas import write_figures
from balustrade.reporting.system import example_figures, featured_figures, system_figures
from balustrade.study.records import read_records
from balustrade.study.rows import HeadsRow, ScoreRow, SelectionRow

with running(snakemake), open_study(snakemake) as study:
    files, params = snakemake.input, snakemake.params
    heads, untrained = read_records(HeadsRow, files.heads, files.untrained)
    papers = system_figures(
        study.source,
        study.scorer().gold(),
        params.sentences,
        params.heads,
        read_records(SelectionRow, *files.selections),
        heads,
    )
    heldout = read_records(ScoreRow, files.heldout)
    featured = featured_figures(study, params.sentences, heads, untrained, heldout)
    example = example_figures(study.source, study.scorer().gold(), heads)
    write_figures(
        snakemake.output[0], chain(papers, featured, example if params.is_example else ())
    )
