"""Fetches a model from the Hugging Face hub, so that the jobs that use it need no network."""

from pathlib import Path

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import GatedRepoError

from balustrade.support.errors import BalustradeError, first_line
from balustrade.support.files import sha256

_DESCRIPTIONS = ["*.json", "*.txt", "*.model", "*.spm", "*.codes"]
_WEIGHTS = (["model*.safetensors"], ["pytorch_model*.bin"])


def fetch_model(model: str, revision: str | None = None, weights: bool = True) -> dict[str, object]:
    """Download a model, or without `weights` its tokeniser.

    Return its `folder` in the hub's cache, which is named for the commit, and its files' checksums.
    """
    if not weights:
        return _record(_download(model, revision, _DESCRIPTIONS))
    for patterns in _WEIGHTS:
        folder = _download(model, revision, _DESCRIPTIONS + patterns)
        if any(folder.glob(patterns[0])):
            return _record(folder)
    raise BalustradeError(f"`pretrained`: {model} has no weights for torch")


def stay_in_cache(folder: Path) -> None:
    """Make this process load models only from the cache that holds a fetched model's folder."""
    constants.HF_HUB_OFFLINE = True
    constants.HF_HUB_CACHE = str(folder.parents[2])  # CACHE/MODEL/snapshots/COMMIT


def refuse_if_gated(name: str, error: BaseException | None) -> None:
    """Say how to get access, if that is why a download failed. transformers wraps the error."""
    while error is not None:
        if isinstance(error, GatedRepoError):
            raise BalustradeError(
                f"{name}: is a gated model. Ask for access at https://huggingface.co/{name}, and "
                "then log in with `hf auth login`, or set HF_TOKEN to a token of that account."
            ) from None
        error = error.__cause__


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    try:
        folder = snapshot_download(
            name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
        )
    except Exception as error:  # the hub's errors share no base class
        refuse_if_gated(name, error)
        wanted = f"its revision {revision} " if revision else ""
        raise BalustradeError(
            f"`pretrained`: {name} is no folder, and {wanted}could not be fetched from the Hugging "
            f"Face hub ({first_line(error)}). Check the name, the network, and that the cache "
            "(HF_HOME) can be written; or download the model elsewhere and give its folder."
        ) from None
    return Path(folder)


def _record(folder: Path) -> dict[str, object]:
    files = sorted(filter(Path.is_file, folder.iterdir()))
    return {"folder": str(folder), "sha256": {path.name: sha256(path) for path in files}}
