"""Opens a system's files for a job that measures it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from balustrade.api.arguments import open_attention
from balustrade.errors import NoTwinError
from balustrade.readers.treebank import Treebank
from balustrade.results.storage import read_records
from balustrade.results.study import Study
from balustrade.results.subjects import ReferenceSet
from balustrade.syntax.reference import References


@contextmanager
def open_study(job: Any) -> Iterator[Study]:
    """`job` is a script's `snakemake` object, for a job from `stages.trees.study`."""
    files, settings = job.input, job.params.settings
    if empty := [path for path in files.dumps if not Path(path).stat().st_size]:
        raise NoTwinError(f"{empty[0]}: is empty, since its model has no context-free twin")
    (reference_set,) = read_records(ReferenceSet, files.reference_set)
    trees = list(Treebank(files.references))  # most jobs go through them several times
    references = References(trees, files.references, reference_set.name)
    with open_attention(files.dumps) as source:
        system, max_length = settings["system"], settings["max_length"]
        yield Study(system, source, references, reference_set, max_length, job.threads)
