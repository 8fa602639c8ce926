"""Tells a job where a pretrained model is, and how it reads a sentence."""

from dataclasses import dataclass
from pathlib import Path

from balustrade.attention.settings import ModelSettings
from balustrade.support.errors import BalustradeError
from balustrade.support.files import read_json


@dataclass(frozen=True)
class Place:
    """Where a model or a tokeniser is: in the user's own folder, or in the hub's cache."""

    name: str
    """The folder, or the name on the hub."""
    record: str | None
    """The file that fetching it wrote. None for the user's own."""

    def folder(self) -> Path:
        folder = Path(read_json(self.record)["folder"] if self.record else self.name)
        if not folder.is_dir():
            raise BalustradeError(f"{folder}: is gone; run `snakemake --forcerun fetch_pretrained`")
        return folder

    def open(self) -> tuple[str, str | None]:
        """Return the name and commit that load it from any folder, and turn the network off."""
        folder = self.folder()
        if self.record is None:
            return str(folder.absolute()), None
        from balustrade.models.hub import stay_in_cache  # slow to import

        stay_in_cache(folder)
        return self.name, folder.name


@dataclass(frozen=True)
class PretrainedFiles:
    """A pretrained model, with all that decides its subwords in one language."""

    model: Place
    tokeniser: Place | None
    prefix: str
    language: str
    """The language's code, or the model's own tag for it."""
    sink: bool
    as_written: bool = False

    def open(self) -> ModelSettings:
        """Return the settings that load the model with no network, and that its dump records."""
        tokeniser = self.tokeniser.open()[0] if self.tokeniser else None
        model, commit = self.model.open()
        reading = self.prefix, self.language, self.sink
        return ModelSettings(model, commit, tokeniser, *reading, as_written=self.as_written)
