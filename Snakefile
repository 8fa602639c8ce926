# From parallel text, or a pretrained model, to tables, figures and a report. See README.md.

import sys
import time

from snakemake.utils import min_version

from balustrade.errors import BalustradeError
from balustrade.experiment import jobs, provenance
from balustrade.experiment.demo import demo_config
from balustrade.experiment.loading import load_configs
from balustrade.experiment.plan import Plan
from balustrade.experiment.site import Site
from balustrade.experiment.stages.report import targets
from balustrade.experiment.versions import hooks_fit

min_version("9.27")

STARTED = time.time()

# Not with `configfile:`, which Snakemake skips when another workflow imports this one as a module.
DEFAULTS = workflow.source_path("config/config.yaml")

config.pop(jobs.RUNS, None)
if not config:
    config.update(demo_config(workflow.source_path("config/demo.yaml"), DEFAULTS))
try:
    CONFIGS = load_configs(config, DEFAULTS)
except BalustradeError as error:
    sys.exit(f"error: {error}")
PLAN = Plan(CONFIGS, Site.of_workflow(workflow))
config.update(PLAN.base.config.model_dump())
config[jobs.RUNS] = {run.variant: run.config.model_dump() for run in PLAN.runs}
jobs.announce_plan(provenance.config_name(PLAN.base.config), workflow.is_main_process)


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/translation.smk"
include: "workflow/rules/references.smk"
include: "workflow/rules/trees.smk"
include: "workflow/rules/fitting.smk"
include: "workflow/rules/comparing.smk"
include: "workflow/rules/masking.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        targets(PLAN.base),


# A job on a cluster reads this file too, and leaves the records to the process that submitted it.
if workflow.is_main_process and hooks_fit():

    include: "workflow/rules/hooks.smk"

    HOOKS = install_hooks(PLAN, targets(PLAN.base))

    onsuccess:
        print(jobs.closing_words(PLAN.base.folder, HOOKS.is_whole_run()))


onerror:
    print(jobs.failures([run.folder for run in PLAN.runs], STARTED), file=sys.stderr)
