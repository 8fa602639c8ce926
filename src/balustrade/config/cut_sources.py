"""Where the cuts get each language's arcs."""

from collections.abc import Iterator

from balustrade.config.keys import Config, ReferenceEntry
from balustrade.config.sources import ReferenceSource, arc_sources, reference_sources
from balustrade.config.systems import pretrained_models
from balustrade.corpus.catalogue import NLTK_PREFIX, WITH_ARCS
from balustrade.support.errors import BalustradeError
from balustrade.treebanks.reading import read_trees


def cut_source(config: Config, language: str) -> ReferenceSource:
    """Return the treebank under `masking.arcs`, or else the reference or NLTK's arcs for it."""
    source = arc_sources(config).get(language) or reference_sources(config)[language]
    if source.dataset in WITH_ARCS:
        path = NLTK_PREFIX + WITH_ARCS[source.dataset]
        return ReferenceSource(language, ReferenceEntry(path=path))
    return source


def cut_problems(config: Config) -> Iterator[str]:
    models = [each for each in pretrained_models(config) if each.name in config.masking.cuts]
    for language in reference_sources(config):
        if any(language in each.languages for each in models):
            try:
                if _lacks_arcs(source := cut_source(config, language)):
                    yield (
                        f"`masking.cuts` (--cuts) needs arcs, and {source.entry.path or 'Stanza'} "
                        f"gives only phrases. Use dependency trees, such as CoNLL-U, as the "
                        f"reference or under `masking.arcs.{language}`."
                    )
            except BalustradeError as error:
                yield f"`masking.cuts`: {error}"


def _lacks_arcs(source: ReferenceSource) -> bool:
    """What a user's parser gives is known only once it has run."""
    if source.entry.source == "stanza":
        return source.stanza_parser != "dependency"
    if files := source.own_files():
        first = next((t for t in read_trees(*files, encoding=source.encoding) if t.words), None)
        return first is None or first.arcs is None
    return False
