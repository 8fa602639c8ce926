# From parallel text, or a pretrained model, to tables, figures and a report. See README.md.

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

STARTED = time.time()

from snakemake.utils import min_version

from balustrade.config.demo import demo_config
from balustrade.config.loading import load_configs
from balustrade.support.errors import BalustradeError
from balustrade.jobs.logs import closing_words, failures
from balustrade.jobs.provenance import config_name
from balustrade.jobs.running import RUNS, announce_plan
from balustrade.launch.locks import locked
from balustrade.launch.plan import Plan
from balustrade.launch.series import check_series
from balustrade.launch.slurm import mend_executor
from balustrade.launch.tethered import TETHERED
from balustrade.planning.site import Site
from balustrade.planning.stamps import renew_now
from balustrade.stages.report import targets

min_version("9.17")

UNTIL_THE_END = ExitStack()
# Not with `configfile:`, which Snakemake skips when another workflow imports this one as a module.
DEFAULTS = workflow.source_path("config/config.yaml")
SCRIPTS = Path(str(workflow.current_basedir), "workflow/scripts")

config.pop(RUNS, None)
if not config:
    config.update(demo_config(workflow.source_path("config/demo.yaml"), DEFAULTS))
try:
    PLAN = Plan(load_configs(config, DEFAULTS), Site.of_workflow(workflow), SCRIPTS)
    if workflow.is_main_process:  # a job on a cluster reads this file too
        check_series(PLAN.pretrained_models())
        renew_now(PLAN.base.folder)
except BalustradeError as error:
    sys.exit(f"error: {error}")
config.update(PLAN.base.config.model_dump())
config[RUNS] = {run.variant: run.config.model_dump() for run in PLAN.runs}
announce_plan(config_name(config[RUNS][""]), workflow.is_main_process, STARTED)
if plugin := sys.modules.get("snakemake_executor_plugin_slurm"):
    mend_executor(plugin.Executor)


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
        [f"{PLAN.base.folder}/provenance/{name}" for name in SUMMARY],


onstart:
    try:
        UNTIL_THE_END.enter_context(locked(Path(PLAN.base.folder)))
    except BalustradeError as error:
        sys.exit(f"error: {error}")


onsuccess:
    if workflow.touch:
        print(PLAN.after_touching())
    elif TETHERED not in os.environ:
        print(closing_words(PLAN.base.folder))


onerror:
    print(failures([run.folder for run in PLAN.runs], STARTED), file=sys.stderr)
