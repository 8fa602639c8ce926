"""What a config says about where the corpus and each language's reference trees come from."""

from dataclasses import dataclass
from pathlib import Path

from balustrade.config.keys import Config, ReferenceEntry
from balustrade.corpus.catalogue import DATASETS, NLTK_PREFIX
from balustrade.treebanks.reading import treebank_files
from balustrade.treebanks.stanza_index import INDEX, read_index, stanza_code

# Other languages get a dependency parser unless the config says otherwise.
CONSTITUENCY_LANGUAGES = ("en", "de")


@dataclass(frozen=True)
class ReferenceSource:
    """One language's entry under `references`."""

    language: str
    entry: ReferenceEntry

    @property
    def dataset(self) -> str | None:
        """The name in the catalogue, for a treebank that is downloaded."""
        path = self.entry.path
        if self.entry.source == "treebank" and path and path.startswith(NLTK_PREFIX):
            return path.removeprefix(NLTK_PREFIX)
        return None

    @property
    def encoding(self) -> str:
        return self.entry.encoding or "utf-8"

    @property
    def stanza_parser(self) -> str:
        constituency = self.language.partition("_")[0] in CONSTITUENCY_LANGUAGES
        return self.entry.parser or ("constituency" if constituency else "dependency")

    @property
    def models_folder(self) -> str | None:
        return str(Path(self.entry.models).expanduser()) if self.entry.models else None

    def own_files(self) -> list[Path]:
        """Return the user's files that the trees depend on."""
        if self.entry.source == "treebank" and self.entry.path and not self.dataset:
            return treebank_files(self.entry.path)
        if self.entry.source == "stanza" and self.models_folder:
            folder = Path(self.models_folder)
            if not (folder / INDEX).is_file():
                return [folder / INDEX]
            code = stanza_code(read_index(folder), self.language)
            return [folder / INDEX, *sorted(folder.glob(f"{code}/*/*.pt"))]
        return []

    def naming(self) -> dict[str, str]:
        """Return the `name` and `kind` for the tables, where the config settles them."""
        entry = self.entry
        treebank = DATASETS[self.dataset].title if self.dataset else entry.path
        name = entry.name or {"treebank": treebank, "command": entry.command}.get(entry.source)
        return {key: value for key, value in (("name", name), ("kind", entry.kind)) if value}


def reference_sources(config: Config) -> dict[str, ReferenceSource]:
    """Return the source for each language that has reference trees. An empty entry has none."""
    entries = {language: config.references.get(language) for language in config.languages}
    return {
        language: ReferenceSource(language, entry)
        for language, entry in entries.items()
        if entry and entry.model_fields_set
    }


def arc_sources(config: Config) -> dict[str, ReferenceSource]:
    """Return the treebanks under `masking.arcs`, which serve the cuts alone."""
    return {
        language: ReferenceSource(language, ReferenceEntry(path=path))
        for language, path in config.masking.arcs.items()
        if path
    }


def corpus_files(config: Config) -> list[dict[str, str]]:
    return [
        {language: str(Path(path).expanduser()) for language, path in group.items()}
        for group in config.corpus.files
    ]


def corpus_archive(config: Config) -> str | None:
    return str(Path(config.corpus.archive).expanduser()) if config.corpus.archive else None
