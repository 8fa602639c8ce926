"""The sentences of a config's treebanks, which the split keeps out of training."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from balustrade.corpus.nltk_data import fetch_dataset
from balustrade.experiment.sources import reference_sources
from balustrade.syntax.treebank import Treebank


def treebank_sentences(config: Mapping[str, Any]) -> Iterator[str]:
    for source in reference_sources(config).values():
        if source.source == "treebank":
            with tempfile.TemporaryDirectory() as folder:
                fetched = Path(folder, "trees")
                if source.dataset:
                    fetch_dataset(source.dataset, fetched, config["downloads"])
                trees = Treebank(*source.own_files() or [fetched], encoding=source.encoding)
                yield from (" ".join(tree.words) for tree in trees)
