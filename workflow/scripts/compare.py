from dataclasses import replace

from balustrade.api.probing import compare
from balustrade.pipeline.jobs import running
from balustrade.study.differences import ComparisonRow, comparison_row
from balustrade.study.records import read_records, write_records
from balustrade.study.subjects import ReferenceSet

with running(snakemake):
    files, names, params = snakemake.input, snakemake.wildcards, snakemake.params
    options = {**params.options, "max_length": params.max_length, "threads": snakemake.threads}
    found = compare([*files.a], [*files.b], files.references, **options)
    (reference,) = read_records(ReferenceSet, files.reference_set)
    named = replace(found, names=(names.system, names.other))
    row = comparison_row(named, f"{reference.name} ({names.language})", names.language)
    write_records(snakemake.output[0], ComparisonRow, [row])
