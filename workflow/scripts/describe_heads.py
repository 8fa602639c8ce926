from balustrade.induction.methods import find_method
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.protocols.protocol import find_protocol
from balustrade.results.layers import describe_heads
from balustrade.results.rows import HeadsRow
from balustrade.results.storage import write_records

with running(snakemake), open_study(snakemake) as study:
    settings = snakemake.params.settings
    method, protocol = find_method(settings["method"]), find_protocol(settings["protocol"])
    write_records(snakemake.output[0], HeadsRow, [describe_heads(study, method, protocol)])
