# From parallel text to the tables of Mareček and Rosa (2019). See README.md.

import sys
import time
from pathlib import Path

from snakemake.utils import min_version

from balustrade.errors import BalustradeError
from balustrade.experiment.config import check_config
from balustrade.experiment.jobs import failures
from balustrade.experiment.provenance import record_inputs, record_settings

min_version("9.0")

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
STARTED = time.time()


configfile: ROOT / "config/config.yaml"


try:
    check_config(config, ROOT / "workflow/schemas/config.schema.yaml")
except BalustradeError as error:
    sys.exit(f"error: {error}")


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/subwords.smk"
include: "workflow/rules/translation.smk"
include: "workflow/rules/references.smk"
include: "workflow/rules/trees.smk"
include: "workflow/rules/tables.smk"


rule all:
    default_target: True
    input:
        table_files("bleu", "trees", "selection", "layers"),
        [f"{OUT}/trees/{language}/{system}.mrg" for language, system in ENCODERS],


onstart:
    record_settings(f"{OUT}/provenance", config, PAIRS)


onsuccess:
    record_inputs(f"{OUT}/provenance", OWN_FILES, f"{OUT}/downloads")
    print(closing_words())


onerror:
    print(failures(f"{OUT}/logs", STARTED), file=sys.stderr)
