from balustrade.induction.protocols import find_protocol
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.study.fitted import FittingSettings, fit_system
from balustrade.study.rows import ArcHeadsRow, ParserRow, ProbeRow, write_records

with running(snakemake), open_study(snakemake) as study:
    settings, output = snakemake.params.settings, snakemake.output
    protocols = [*map(find_protocol, settings["protocols"])]
    rows = fit_system(study, protocols, FittingSettings(**settings["fitting"]), output.parsers)
    write_records(output.rows, ParserRow, rows.parsers)
    write_records(output.probes, ProbeRow, rows.probes)
    write_records(output.arcs, ArcHeadsRow, rows.arcs)
