import tempfile
from pathlib import Path

from balustrade.corpus.datasets import fetch_dataset
from balustrade.pipeline.jobs import running
from balustrade.support.files import atomic_text
from balustrade.treebanks.reading import Treebank

with running(snakemake), atomic_text(snakemake.output[0]) as output:
    for dataset, files, encoding, downloads in snakemake.params.treebanks:
        with tempfile.TemporaryDirectory() as folder:
            if dataset:
                files = [Path(folder, "trees")]
                fetch_dataset(dataset, files[0], downloads)
            for tree in Treebank(*files, encoding=encoding):
                print(*tree.words, file=output)
