import logging
from pathlib import Path

from balustrade.nmt.training import train_translator
from balustrade.pipeline.earlier_models import link_outputs, new_model_folder
from balustrade.pipeline.jobs import running
from balustrade.support.devices import claim_device

with running(snakemake) as work:
    files, params = snakemake.input, snakemake.params
    work.reused = link_outputs(snakemake)
    if work.reused is not None:
        logging.getLogger("balustrade").info("reused a model with the same data and settings")
    else:
        with (
            new_model_folder(snakemake) as folder,
            claim_device(params.device, snakemake.threads) as device,
        ):
            model, *snapshots, curve = (folder / Path(path).name for path in snakemake.output)
            train_translator(
                data=files.data,
                development=files.development,
                subwords=files.subwords,
                target_subwords=files.target_subwords or None,
                truecasers=files.truecasers,
                languages=params.languages,
                shape=params.shape,
                recipe=params.recipe,
                device=device,
                checkpoint_folder=params.checkpoints,
                checkpoint_minutes=params.checkpoint_minutes,
                output=model,
                curve=curve,
                snapshots=dict(zip(params.snapshots, snapshots, strict=True)),
            )
        link_outputs(snakemake)
