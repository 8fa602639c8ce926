from balustrade.induction.protocols import find_protocol
from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_study
from balustrade.study.fitted import FittingSettings, fit_system
from balustrade.study.records import write_records
from balustrade.study.rows import ArcHeadsRow, ParserRow, ProbeRow

with running(snakemake), open_study(snakemake) as study:
    params, output = snakemake.params, snakemake.output
    protocols = [*map(find_protocol, params.protocols)]
    rows = fit_system(study, protocols, FittingSettings(**params.fitting), output.parsers)
    write_records(output.rows, ParserRow, rows.parsers)
    write_records(output.probes, ProbeRow, rows.probes)
    write_records(output.arcs, ArcHeadsRow, rows.arcs)
