"""Looks at the start of a user's corpus, so that a hopeless one is refused before any job."""

from collections.abc import Iterator
from itertools import islice

from balustrade.config.keys import Config
from balustrade.config.sources import corpus_files, reference_sources
from balustrade.corpus.languages import LINES_CHECKED, unspaced_problem
from balustrade.corpus.parallel import read_side
from balustrade.support.errors import BalustradeError


def unspaced_corpora(config: Config) -> Iterator[str]:
    """Yield a problem for each language that is scored, and whose text is not cut into words."""
    scored = reference_sources(config)
    for files in corpus_files(config):
        for language in (language for language in files if language in scored):
            if not config.translators and scored[language].entry.source == "treebank":
                continue  # its text is not used
            try:
                lines = [*islice(read_side(files, language, config.corpus.encoding), LINES_CHECKED)]
            except BalustradeError:
                continue  # the job that reads the corpus reports it
            if problem := unspaced_problem(lines):
                yield f"`corpus.files`: {files[language]}, from line 1 on, {problem}"
