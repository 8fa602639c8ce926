# From parallel text, or a pretrained model, to tables, figures and a report. See README.md.

import sys
import time
from pathlib import Path

from snakemake.utils import min_version

from balustrade.errors import BalustradeError
from balustrade.experiment.config import complete_config
from balustrade.experiment.jobs import failures
from balustrade.experiment.provenance import record_inputs, record_settings

min_version("9.0")

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
STARTED = time.time()

# Not with `configfile:`, which Snakemake skips when another workflow imports this one as a module.
try:
    config.update(complete_config(config, ROOT))
except BalustradeError as error:
    sys.exit(f"error: {error}")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/subwords.smk"
include: "workflow/rules/translation.smk"
include: "workflow/rules/references.smk"
include: "workflow/rules/attention.smk"
include: "workflow/rules/trees.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
        files("trees/{language}/{name}.mrg", PAPER_SYSTEMS),


onstart:
    record_settings(f"{OUT}/provenance", config)


onsuccess:
    record_inputs(f"{OUT}/provenance", OWN_FILES, f"{OUT}/downloads")
    print(closing_words())


onerror:
    print(failures(f"{OUT}/logs", STARTED), file=sys.stderr)
