"""The sentences of a config's treebanks, which the split keeps out of training."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from balustrade.config.keys import Config
from balustrade.config.sources import reference_sources
from balustrade.corpus.datasets import fetch_dataset
from balustrade.treebanks.reading import Treebank


def treebank_sentences(configs: Iterable[Config]) -> Iterator[str]:
    """Yield the sentences of every treebank that any of the configs names."""
    sources = {each: config for config in configs for each in reference_sources(config).values()}
    for source, config in sources.items():
        if source.entry.source == "treebank":
            with tempfile.TemporaryDirectory() as folder:
                fetched = Path(folder, "trees")
                if source.dataset:
                    fetch_dataset(source.dataset, fetched, dict(config.downloads))
                trees = Treebank(*source.own_files() or [fetched], encoding=source.encoding)
                yield from (" ".join(tree.words) for tree in trees)
