from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.scoring.selection import SearchSettings
from balustrade.study.records import write_records
from balustrade.study.rows import SelectionRow

with running(snakemake), open_study(snakemake) as study:
    params = snakemake.params
    search = SearchSettings(params.sentences, params.objective, params.max_heads)
    row = study.selection(snakemake.wildcards.direction, search, params.layer_means)
    write_records(snakemake.output[0], SelectionRow, [row])
