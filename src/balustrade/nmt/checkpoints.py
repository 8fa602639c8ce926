"""Versioned files of tensors, and a training's checkpoints, which are named `KEY.STEP.pt`."""

import logging
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from balustrade.support.errors import BalustradeError, check_version
from balustrade.support.files import atomic

log = logging.getLogger(__name__)

FORMAT = "balustrade-checkpoint"
VERSION = 1


class _DamagedFileError(BalustradeError):
    """A file of tensors is cut off, corrupt, or of another format."""


def save_tensors(path: Path, format_: str, version: int, contents: Mapping[str, Any]) -> None:
    with atomic(path) as temporary, temporary.open("wb") as file:
        try:
            torch.save({"format": format_, "version": version, **contents}, file)
        except RuntimeError as error:
            # After a failed write torch fails to close the archive too, which hides the cause.
            if isinstance(error.__context__, OSError):
                raise error.__context__ from None
            raise


def load_tensors(path: Path, format_: str, version: int) -> dict[str, Any]:
    if not path.is_file():
        raise BalustradeError(f"{path}: no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            whole = archive.testzip() is None  # torch itself does not check the checksums
        contents = torch.load(path, map_location="cpu", weights_only=True) if whole else None
    except PermissionError:
        raise
    except Exception:  # a damaged archive fails in many ways, which share no base class
        contents = None
    if not isinstance(contents, dict) or contents.get("format") != format_:
        raise _DamagedFileError(f"{path}: is damaged, or is no {format_} file")
    check_version(path, contents["version"], version)
    return contents


@dataclass(frozen=True)
class Checkpoints:
    """One training's checkpoints and snapshots, in a folder."""

    folder: Path
    key: str
    """A hash of all that decides the weights. Checkpoints with another key are stale."""
    every_seconds: float
    snapshots: Sequence[int] = ()
    """The percentages of training at which the weights are kept for good."""

    def adopt(self, former_keys: Iterable[str]) -> None:
        """Rename the files that an earlier release saved for this same training."""
        for former in former_keys:
            for path in self.folder.glob(f"{former}*.pt"):
                path.replace(path.with_name(self.key + path.name.removeprefix(former)))

    def latest(self) -> dict[str, Any] | None:
        """Return the newest state that is whole."""
        for path in reversed(self._own()):
            try:
                return load_tensors(path, FORMAT, VERSION)
            except _DamagedFileError as error:
                log.warning("%s; going back to the one before", error)
                path.replace(path.with_suffix(".damaged"))
        if any(self.folder.glob("*.pt")):
            log.info(
                "starting afresh: the checkpoints are of other data, settings or training version"
            )
        return None

    def save(self, step: int, state: Mapping[str, Any]) -> None:
        """Save a checkpoint. The one before it is kept, in case this one turns out damaged."""
        save_tensors(self.folder / f"{self.key}.{step:09d}.pt", FORMAT, VERSION, state)
        for path in self._own()[:-2]:
            path.unlink()

    def save_snapshot(self, percent: int, weights: Mapping[str, Any]) -> None:
        save_tensors(self._snapshot(percent), FORMAT, VERSION, {"weights": weights})

    def snapshot(self, percent: int) -> Any:
        return load_tensors(self._snapshot(percent), FORMAT, VERSION)["weights"]

    def keep_only_latest(self) -> None:
        """Delete all but this training's last checkpoint and its snapshots.

        This waits until a run has ended, so that a mistake in a setting can be undone until then.
        """
        kept = {*self._own()[-1:], *map(self._snapshot, self.snapshots)}
        for path in set(self.folder.iterdir()) - kept:
            path.unlink()

    def _snapshot(self, percent: int) -> Path:
        return self.folder / f"{self.key}-at{percent}.pt"

    def _own(self) -> list[Path]:
        return sorted(self.folder.glob(f"{self.key}.*.pt"))
