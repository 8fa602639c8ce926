# What the rules are written with. Every job has the wildcard `variant`, which is empty for the
# config itself, and /sweep/NAME for a variant of its sweep.
#
#   own(path)            A file in the results folder of the job's variant.
#   shared(path, ...)    A file that another job makes. If variants have the same job, it runs once,
#                        in the first of them. Keywords fill in the path: a list gives several
#                        files, and None or a false `when` gives none.
#   settings(key, ...)   The values of these keys of the config, each named after its last part.
#   setting(key)         The value of one key.
#   needs(estimate)      The job's memory and time, and with `gpu=True` a GPU if there is one.
#
# The Snakefile gives each rule a stamp, so that a job runs again when its `params`, its
# `users_files` or the code of its script change. An `Unstamped` parameter does not count, and with
# `stamp_code=False` the code does not. Some parameters are there only for the stamp.
# No parameter may hold a `Path`: one that Python 3.13 has pickled does not open in 3.11.

from balustrade.pipeline.plan import Unstamped, one_of
from balustrade.pipeline.resources import Sizes

own, shared, setting, settings = PLAN.own, PLAN.shared, PLAN.setting, PLAN.settings
needs, variant_of = PLAN.needs, PLAN.variant_of

DEVICE = Unstamped(setting("device"))
# Snakemake hands its own import path to a script, so the environment needs no copy of the library.
ENVIRONMENT = "../../envs/balustrade.yaml"


wildcard_constraints:
    variant=one_of(each.subfolder for each in PLAN.variants),
    language=PLAN.any_of(lambda variant: variant.config.languages),
    system=r"[^/]+",
    training=PLAN.any_of(lambda variant: variant.trainings),
    translator=PLAN.any_of(lambda variant: variant.translators),


def config_of(wildcards):
    return variant_of(wildcards).config


def system_of(wildcards):
    """Return the job's `System`: a model or a pool of models, reading one language."""
    return variant_of(wildcards).system(wildcards.language, wildcards.system)
