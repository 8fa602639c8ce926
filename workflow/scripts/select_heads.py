from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.results.rows import SelectionRow
from balustrade.results.storage import write_records
from balustrade.selection.heads import SearchSettings

with running(snakemake), open_study(snakemake) as study:
    settings = snakemake.params.settings
    search = SearchSettings(**settings["selection"])
    row = study.selection(settings["direction"], search, settings["layer_means"])
    write_records(snakemake.output[0], SelectionRow, [row])
