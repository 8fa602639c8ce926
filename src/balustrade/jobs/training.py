"""Trains one translator. `job` is what a script knows as `snakemake`."""

from pathlib import Path
from typing import Any

from balustrade.jobs.running import machine_setting
from balustrade.nmt.training import train_translator
from balustrade.support.devices import claim_device


def train(job: Any, folder: Path) -> None:
    """Write the model, its snapshots and its curve to `folder`, under their outputs' names."""
    settings = job.params.settings
    model, *snapshots, curve = (folder / Path(path).name for path in job.output)
    with claim_device(machine_setting(job, "device"), job.threads) as device:
        train_translator(
            data=job.input.data,
            development=job.input.development,
            subwords=job.input.subwords,
            target_subwords=job.input.target_subwords or None,
            truecasers=job.input.truecasers,
            languages=settings["languages"],
            shape=settings["shape"],
            recipe=settings["recipe"],
            device=device,
            checkpoint_folder=job.params.checkpoints,
            checkpoint_minutes=machine_setting(job, "checkpoint_minutes"),
            output=model,
            curve=curve,
            snapshots=dict(zip(settings["snapshots"], snapshots, strict=True)),
        )
