import logging
from dataclasses import asdict, replace
from pathlib import Path

from balustrade.api.attend import attend
from balustrade.induction.protocols import find_protocol
from balustrade.pipeline.jobs import running
from balustrade.pipeline.studies import open_dumps
from balustrade.study.fitted import FittedRows, FittedStudy, FittingSettings, possible_protocols
from balustrade.study.records import write_records
from balustrade.study.rivals import TWINS
from balustrade.study.series import StepRow
from balustrade.study.subjects import System
from balustrade.support.errors import NoTwinError

params, dump = snakemake.params, Path(snakemake.output[0]).with_suffix(".h5")


def write_dump(system: System) -> None:
    model = replace(params.model.open(), precision=params.precision)
    twin = TWINS[system.role].options if system.role in TWINS else {}
    attend(
        output=dump,
        reference=snakemake.input.references,
        name=system.model,
        limit=system.limit,
        max_length=params.max_length,
        strip_punctuation=params.strip_punctuation,
        hardened=params.hardened,
        states="embeddings" if system.trained else False,
        device=params.device,
        threads=snakemake.threads,
        **asdict(model) | dict(twin),
    )


def fit_probe(system: System, rows: FittedRows) -> None:
    """Fit under the one protocol that decides the verdict."""
    fitting = FittingSettings(**params.fitting | {"curve": []})
    with open_dumps(snakemake, system, [str(dump)]) as study:
        protocols = possible_protocols(study, [*map(find_protocol, params.protocols)])
        for protocol in sorted(protocols, key=lambda protocol: not protocol.arcs)[:1]:
            if (own := FittedStudy(study, protocol, fitting)).first:
                own.measure(rows)


with running(snakemake):
    rows = FittedRows()
    for system in params.system, *map(params.system.twin, TWINS):
        try:
            write_dump(system)
            fit_probe(system, rows)
        except NoTwinError as error:  # the job of the last step's own twin warns of it
            logging.getLogger("balustrade").debug("%s", error)
        finally:
            dump.unlink(missing_ok=True)
    write_records(snakemake.output[0], StepRow, [StepRow(rows.parsers, rows.probes)])
