"""Opens a system's dumps and reference trees, for the jobs that measure it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from balustrade.api.arguments import open_attention
from balustrade.study.measuring import Study
from balustrade.study.records import read_records
from balustrade.study.subjects import ReferenceSet, System
from balustrade.support.errors import NoTwinError
from balustrade.treebanks.reading import Treebank
from balustrade.treebanks.reference import References


def open_study(job: Any) -> AbstractContextManager[Study]:
    """Open a job's `dumps` and `references`. `job` is the script's `snakemake` object."""
    return open_dumps(job, job.params.system, job.input.dumps)


@contextmanager
def open_dumps(job: Any, system: System, dumps: Sequence[str]) -> Iterator[Study]:
    files, max_length = job.input, job.params.max_length
    if empty := [path for path in dumps if not Path(path).stat().st_size]:
        raise NoTwinError(f"{empty[0]}: is empty, since its model has no context-free twin")
    (reference_set,) = read_records(ReferenceSet, files.reference_set)
    trees = list(Treebank(files.references))  # most jobs go through them several times
    references = References(trees, files.references, reference_set.name)
    with open_attention(dumps) as source:
        yield Study(system, source, references, reference_set, max_length, job.threads)
