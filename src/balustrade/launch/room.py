"""Says what a report will need, and stops it if a disk lacks the room."""

import shutil
import sys
from pathlib import Path

from balustrade.planning.needs import needs_of
from balustrade.planning.runs import Run
from balustrade.stages.trees import attention
from balustrade.support.errors import BalustradeError


def check_room(run: Run, work: Path, cores: int) -> None:
    needs = needs_of(run, cores)
    # An earlier run's dumps stay, or make way for the new ones.
    dumps = (work / attention(run, each.language, each.name) for each in run.systems)
    wanted = {work: max(0, needs.results - sum(f.stat().st_size for f in dumps if f.exists()))}
    if needs.downloads:
        from huggingface_hub.constants import HF_HUB_CACHE  # slow to import

        wanted[Path(HF_HUB_CACHE)] = needs.downloads
    disks = " and ".join(f"{_gigabytes(size)} in {folder}" for folder, size in wanted.items())
    print(
        f"This needs about {_gigabytes(needs.memory)} of memory for each job, with up to {cores} "
        f"at once (--threads). On the disk it needs {disks}.",
        file=sys.stderr,
    )
    for folder in wanted:
        disk = _existing(folder).stat().st_dev
        size = sum(size for each, size in wanted.items() if _existing(each).stat().st_dev == disk)
        if size > (free := shutil.disk_usage(_existing(folder)).free):
            raise BalustradeError(
                f"{folder}: its disk has {_gigabytes(free)} free, and this needs about "
                f"{_gigabytes(size)}. Make room, choose another disk, or score fewer --sentences."
            )


def _existing(folder: Path) -> Path:
    return next(filter(Path.exists, [folder, *folder.absolute().parents]))


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
