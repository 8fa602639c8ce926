# The names that the rules fan out over, and their input functions.

import os
from itertools import permutations

from balustrade.experiment.fingerprint import fingerprint
from balustrade.experiment.site import Site
from balustrade.experiment.sizes import Sizes
from balustrade.experiment.sources import corpus_files, reference_sources

OUT = f"results/{config['name']}"
LANGUAGES = config["languages"]
PAIRS = [f"{source}-{target}" for source, target in permutations(LANGUAGES, 2)]
PARTS = ["train", "dev", "eval"]
UNTRAINED = "rand.init"
BASELINES = ["rbal", "lbal"]

# Languages with reference trees, the translators from them, and all the encoders that read them.
REFERENCES = reference_sources(config)
SCORED = list(REFERENCES)
TREEBANK_LANGUAGES = [key for key, each in REFERENCES.items() if each.source == "treebank"]
TRAINED = [(a, f"{a}-{b}") for a, b in permutations(LANGUAGES, 2) if a in SCORED]
ENCODERS = [(language, UNTRAINED) for language in SCORED] + TRAINED

CORPUS_FILES = corpus_files(config)
CORPUS_PATHS = [path for group in CORPUS_FILES for path in group.values()]
ARCHIVE = config["corpus"]["archive"] and os.path.expanduser(config["corpus"]["archive"])
OWN_FILES = CORPUS_PATHS + [path for each in REFERENCES.values() for path in each.own_files()]
OWN_FILES += [ARCHIVE] if ARCHIVE and os.path.isfile(ARCHIVE) else []


def site_setting(name):
    """A value under `default-resources`, where a profile keeps what depends on the cluster."""
    defaults = workflow.resource_settings.default_resources or {}
    if name not in defaults.keys():
        return None
    job = {"input": [], "attempt": 1, "threads": 1, "rulename": "", "async_run": None}
    return defaults[name].evaluate(None, **job).value


SITE = Site(*map(site_setting, ["gpu_partition", "gpu_gres", "max_runtime"]))
GPU = SITE.asks_for_gpu(config["device"])
SIZES = Sizes(config, GPU)

ENVIRONMENT = str(ROOT / "envs/balustrade.yaml")
os.environ.update(BALUSTRADE_SOURCE=str(ROOT / "src"))  # for envs/balustrade.post-deploy.sh


wildcard_constraints:
    language="|".join(LANGUAGES),
    source="|".join(LANGUAGES),
    target="|".join(LANGUAGES),
    system=r"[^/]+",


def code(script):
    """A parameter that changes when the meaning of the code behind a script does."""
    return fingerprint(ROOT / f"workflow/scripts/{script}.py")


def recipe(wildcards):
    shared = {key: value for key, value in config["training"].items() if key != "pairs"}
    return shared | config["training"]["pairs"].get(f"{wildcards.source}-{wildcards.target}", {})


def training_need(wildcards):
    return SIZES.training(recipe(wildcards))


def all_references(wildcards):
    stem = f"{OUT}/references/{REFERENCES[wildcards.language].source}/{wildcards.language}"
    return {"trees": f"{stem}.jsonl", "about": f"{stem}.json"}


def from_reference(name):
    return lambda wildcards: getattr(REFERENCES[wildcards.language], name)


def reference_naming(wildcards):
    return REFERENCES[wildcards.language].naming()


def treebank_inputs(wildcards):
    reference = REFERENCES[wildcards.language]
    return reference.own_files() or f"{OUT}/downloads/{reference.dataset}"


def stanza_inputs(wildcards):
    reference = REFERENCES[wildcards.language]
    fetched = f"{OUT}/downloads/stanza.{wildcards.language}.{reference.stanza_parser}.json"
    return reference.own_files() or [fetched]


def table_files(*names):
    return [f"{OUT}/tables/{name}.{suffix}" for name in names for suffix in ("tsv", "md", "tex")]


def closing_words():
    """Table 2 and where the rest is, once there are tables."""
    if not all(map(os.path.exists, table_files("bleu", "trees", "selection"))):
        return f"The results so far are in {OUT}/."
    return (
        f"\n{Path(OUT, 'tables/trees.md').read_text(encoding='utf-8')}\n"
        f"Tables 1 to 4 are in {OUT}/tables/, as TSV, Markdown and LaTeX.\n"
        f"Models, attention dumps, trees and logs are in the other folders of {OUT}/."
    )
