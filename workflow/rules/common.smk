# What all rules share. A rule names its outputs. Its inputs and settings come from the function of
# the same name in balustrade.stages, so that the variants of a sweep can share jobs.

from balustrade.config.systems import UNTRAINED
from balustrade.launch.plan import one_of
from balustrade.planning.sizes import Sizes
from balustrade.planning.stamps import NOW

# `variant` is empty for the config itself, and /sweep/NAME for a variant.
OUT = f"results/{config['name']}{{variant}}"

# Snakemake hands its own import path to a script, so the environment needs no copy of the library.
ENVIRONMENT = "../../envs/balustrade.yaml"


wildcard_constraints:
    variant=one_of(run.variant for run in PLAN.runs),
    language=PLAN.any_of(lambda run: run.config.languages),
    system=r"[^/]+",
    training=PLAN.any_of(lambda run: run.trainings),
    translator=PLAN.any_of(lambda run: run.translators),


def inputs(stage):
    """Return a rule's inputs. `NOW` is newer than any result, and counts once a stamp is off."""

    def of_job(wildcards):
        up_to_date = PLAN.stamp(stage, wildcards).holds()
        return {**PLAN.job(stage, wildcards).inputs, "now": ancient(NOW) if up_to_date else NOW}

    return unpack(of_job)
