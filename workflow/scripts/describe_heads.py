from balustrade.induction.methods import find_method
from balustrade.induction.protocols import find_protocol
from balustrade.jobs.running import running
from balustrade.jobs.studies import open_study
from balustrade.study.measuring import describe_heads
from balustrade.study.rows import HeadsRow, write_records

with running(snakemake), open_study(snakemake) as study:
    settings = snakemake.params.settings
    method, protocol = find_method(settings["method"]), find_protocol(settings["protocol"])
    write_records(snakemake.output[0], HeadsRow, [describe_heads(study, method, protocol)])
