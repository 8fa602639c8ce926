"""Turns a job's needs into Snakemake's resources, with the site's settings from the profile."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

from balustrade.planning.sizes import Need

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Site:
    """What a profile says under `default-resources`. profiles/slurm/config.yaml explains each."""

    gpu_partition: str | None = None
    gpu_gres: str | None = None
    max_runtime: int | None = None

    @classmethod
    def of_workflow(cls, workflow: Any) -> Self:
        """Read the settings from Snakemake's `workflow`.

        Snakemake has no public way to ask for them. Should its private one change, the run goes on
        without them.
        """
        no_job = {"input": [], "attempt": 1, "threads": 1, "rulename": "", "async_run": None}
        try:
            defaults = workflow.resource_settings.default_resources or {}
            given = {field.name for field in fields(cls)} & set(defaults.keys())
            return cls(**{name: defaults[name].evaluate(None, **no_job).value for name in given})
        except (AttributeError, TypeError):
            log.warning(
                "this Snakemake does not show the profile's gpu_partition, gpu_gres and "
                "max_runtime, so they are ignored. Ask for those under `set-resources`."
            )
            return cls()

    def asks_for_gpu(self, device: str) -> bool:
        """Tell whether jobs ask for a GPU. The machine that plans the run cannot see the nodes."""
        return device in ("cuda", "spread") or (device == "auto" and self.gpu_partition is not None)

    def resources(self, need: Callable[[Any], Need], gpu: bool = False) -> dict[str, object]:
        """Return a rule's resources. `need` is a function of the job's wildcards."""

        def runtime(wildcards: object, attempt: int) -> int:
            minutes = need(wildcards).minutes(attempt)
            return min(minutes, self.max_runtime or minutes)

        resources: dict[str, object] = {
            "mem_mb": lambda wildcards, attempt: need(wildcards).mem_mb(attempt),
            "runtime": runtime,
        }
        if gpu:
            resources |= {"gres": self.gpu_gres} if self.gpu_gres else {"gpu": 1}
            if self.gpu_partition:
                resources["slurm_partition"] = self.gpu_partition
        return resources
