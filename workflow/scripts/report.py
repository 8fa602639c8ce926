from pathlib import Path

from balustrade.jobs.running import running
from balustrade.reporting.page import remove_others, write_report

with running(snakemake):
    remove_others(Path(snakemake.output[0]).parents[1], snakemake.params.settings["systems"])
    parts = (snakemake.input[name] for name in ("summary", "tables", "figures", "explorers"))
    write_report(*snakemake.output, snakemake.params.settings["config"], *parts)
