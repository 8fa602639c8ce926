"""Compares two systems for the workflow. `job` is what a script knows as `snakemake`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from balustrade.api.compare import compare
from balustrade.results.differences import ComparisonRow, comparison_row


def comparison_rows(job: Any) -> Iterator[ComparisonRow]:
    files, settings, names = job.input, job.params.settings, job.wildcards
    for method, protocol in settings["analyses"]:
        comparison = compare(
            list(files.a),
            list(files.b),
            files.references,
            method=method,
            protocol=protocol,
            max_length=settings["max_length"],
            threads=job.threads,
        )
        named = replace(comparison, titles=(names.system, names.other))
        yield comparison_row(named, method, names.language)
