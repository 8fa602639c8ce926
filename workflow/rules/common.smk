# The names that the rules fan out over.

from itertools import permutations

from balustrade.experiment.fingerprint import fingerprint

OUT = f"results/{config['name']}"
LANGUAGES = config["languages"]
PAIRS = [f"{source}-{target}" for source, target in permutations(LANGUAGES, 2)]
PARTS = ["train", "dev", "eval"]
UNTRAINED = "rand.init"
BASELINES = ["rbal", "lbal"]

# Languages with reference trees, the translators from them, and all the encoders that read them.
SCORED = [language for language in LANGUAGES if config["references"][language]]
TRAINED = [(a, f"{a}-{b}") for a, b in permutations(LANGUAGES, 2) if a in SCORED]
ENCODERS = [(language, UNTRAINED) for language in SCORED] + TRAINED

ENVIRONMENT = str(ROOT / "envs/balustrade.yaml")


wildcard_constraints:
    language="|".join(LANGUAGES),
    source="|".join(LANGUAGES),
    target="|".join(LANGUAGES),
    part="|".join(PARTS),
    system=r"[^/]+",


def code(script):
    """A parameter that changes when the meaning of the code behind a script does."""
    return fingerprint(ROOT / f"workflow/scripts/{script}.py")
