"""Turns a job's needs into Snakemake's resources, with the site's settings from the profile."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from balustrade.experiment.sizes import Need


@dataclass(frozen=True)
class Site:
    """What a profile says under `default-resources`. profiles/slurm/config.yaml explains each."""

    gpu_partition: str | None = None
    gpu_gres: str | None = None
    max_runtime: int | None = None

    def asks_for_gpu(self, device: str) -> bool:
        """With `auto`, the machine that plans the run cannot tell what the nodes have."""
        return device == "cuda" or (device == "auto" and self.gpu_partition is not None)

    def resources(self, need: Need | Callable[[Any], Need], gpu: bool = False) -> dict[str, Any]:
        """`need` may be a function of the job's wildcards."""

        def of(wildcards: object) -> Need:
            return need if isinstance(need, Need) else need(wildcards)

        def runtime(wildcards: object, attempt: int) -> int:
            minutes = of(wildcards).minutes(attempt)
            return min(minutes, self.max_runtime or minutes)

        resources: dict[str, Any] = {
            "mem_mb": lambda wildcards, attempt: of(wildcards).mem_mb(attempt),
            "runtime": runtime,
        }
        if gpu:
            resources |= {"gres": self.gpu_gres} if self.gpu_gres else {"gpu": 1}
            if self.gpu_partition:
                resources["slurm_partition"] = self.gpu_partition
        return resources
