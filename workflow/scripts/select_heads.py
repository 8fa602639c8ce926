from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.scoring.selection import SearchSettings
from balustrade.study.rows import SelectionRow, write_records

with running(snakemake), open_study(snakemake) as study:
    settings = snakemake.params.settings
    search = SearchSettings(**settings["selection"])
    row = study.selection(settings["direction"], search, settings["layer_means"])
    write_records(snakemake.output[0], SelectionRow, [row])
