"""Measures one step of a training. Its attention is on the disk only meanwhile."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

from balustrade.api.attend import attend
from balustrade.induction.protocols import find_protocol
from balustrade.jobs.running import machine_setting
from balustrade.jobs.studies import open_dumps
from balustrade.study.fitted import FittedRows, FittedStudy, FittingSettings
from balustrade.study.rivals import TWINS
from balustrade.study.series import StepRow
from balustrade.study.subjects import System
from balustrade.support.errors import NoTwinError

log = logging.getLogger(__name__)


def measure_step(job: Any) -> StepRow:
    """`job` is a script's `snakemake` object, for a job from `stages.series.measure_step`."""
    system, rows = job.params.settings["system"], FittedRows()
    dump = Path(job.output[0]).with_suffix(".h5")
    for each in system, *map(system.twin, TWINS):
        try:
            _attend(job, each, dump)
            _fit(job, each, dump, rows)
        except NoTwinError as error:
            log.debug("%s", error)  # the job of the last step's own twin warns of it
        finally:
            dump.unlink(missing_ok=True)
    return StepRow(rows.parsers, rows.probes)


def _attend(job: Any, system: System, dump: Path) -> None:
    settings = job.params.settings
    twin = TWINS[system.role].options if system.role in TWINS else {}
    attend(
        output=dump,
        reference=job.input.references,
        device=machine_setting(job, "device"),
        threads=job.threads,
        **asdict(settings["model"].open()) | settings["options"] | dict(twin),
    )


def _fit(job: Any, system: System, dump: Path, rows: FittedRows) -> None:
    """Fit under the one protocol that decides the verdict."""
    settings = job.params.settings
    controls = settings["fitting"]["controls"] if system.trained else []
    fitting = FittingSettings(**settings["fitting"] | {"curve": [], "controls": controls})
    with open_dumps(job, system, [str(dump)]) as study:
        has_arcs = all(tree.arcs for tree in study.references.trees if tree.words)
        protocols = [p for p in map(find_protocol, settings["protocols"]) if has_arcs or not p.arcs]
        for protocol in sorted(protocols, key=lambda protocol: not protocol.arcs)[:1]:
            if (own := FittedStudy(study, protocol, fitting)).first:
                own.measure(rows)
