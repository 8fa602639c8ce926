"""Follows the recipes and the worked example in docs/, on toy files under the names they use."""

import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from snakemake.utils import update_config
from transformers import AutoConfig

from helpers import tiny_models
from helpers.agreement import agreement_trees
from helpers.examples import LANGUAGES
from helpers.language_models import language_model, save
from helpers.paths import ROOT
from helpers.projects import CORPUS, TINY, TREEBANK
from helpers.tiger import PHRASES, WORDS, tiger

# Laid over a recipe's config, so that the toy files are enough for it.
SIZES = {key: TINY[key] for key in ("subwords", "model", "training", "selection")}
SIZES |= {"corpus": {"development": 20, "evaluation": 5}}
# A probe takes 200 trees, and a test needs 30 more.
PROBED = CORPUS[:240]
ROW = "{}\t{}\t_\t_\t_\t_\t{}\tdep\t_\t_\n"


def code_blocks(text):
    return re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)


def recipe(words):
    """Return the code blocks of the recipe that has these words in its question."""
    _, *recipes = (ROOT / "docs/recipes.md").read_text().split("\n## ")
    (found,) = (each for each in recipes if words in each.partition("\n")[0])
    return code_blocks(found)


def chains(sentences, side):
    """Return CoNLL-U in which each word hangs on the one before."""
    trees = (enumerate(texts[side].replace(".", " .").split()) for texts, _ in sentences)
    return "\n".join("".join(ROW.format(i + 1, word, i) for i, word in tree) for tree in trees)


def table(results, name):
    return pd.read_csv(results / f"tables/{name}.tsv", sep="\t")


@pytest.fixture
def models(tmp_path):
    for family in "roberta", "xlm-roberta":
        tiny_models.build(family, tmp_path / f"{family}-base")
    tuned = tiny_models.build("roberta", tmp_path / "my/tuned")
    tiny_models.save_random(AutoConfig.from_pretrained(tuned), tuned, seed=1)


@pytest.fixture
def follow(tmp_path, write):
    for side, language in enumerate(LANGUAGES):
        lines = "".join(f"{texts[side]}\n" for texts, _ in CORPUS)
        write(f"data/train.{language}.gz", gzip.compress(lines.encode()))
    write("trees/en.conllu.gz", gzip.compress(chains(TREEBANK, 0).encode()))
    write("trees/de.conllu", chains(PROBED, 1))
    write("trees/de/one.xml", tiger(WORDS, PHRASES))
    for name in "trees/en.mrg", "parsed.mrg":
        write(name, "\n".join(trees[0] for _, trees in PROBED))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(blocks, **changes):
        """Returns what the commands and code printed.

        A block of text is what they must have printed. Code under a file's name is saved there.
        """
        printed = ""
        for kind, code in blocks:
            if kind == "yaml":
                config = yaml.safe_load(code)
                update_config(config, SIZES | changes)
                write("config.yaml", yaml.safe_dump(config))
                continue
            if kind == "text":
                assert printed.endswith(code)
                continue
            if name := re.match(r"# (\w+\.py)\n", code):
                write(name[1], code)
                continue
            program = {"sh": ["bash", "-eo", "pipefail"], "python": [sys.executable]}[kind]
            options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "text": True}
            done = subprocess.run(
                [*program, "-c", code], capture_output=True, check=False, **options
            )
            assert done.returncode == 0, code + done.stdout[-3000:] + done.stderr[-3000:]
            printed += done.stdout
        return printed

    return run


@pytest.mark.long
def test_is_there_syntax(follow, models, tmp_path):
    assert "roberta-base" in follow(recipe("Is there syntax"))
    assert "roberta-base.html" in (tmp_path / "out/index.html").read_text()
    results = tmp_path / "out/work/results/report"
    assert not (results / "corpus").exists()
    tested = table(results, "scores").dropna(subset="baseline")
    assert set(tested["system"]) == {"roberta-base", "roberta-base.rand.init"}


@pytest.mark.long
def test_does_the_model_use_it(follow, write, tmp_path):
    save(language_model("gpt2"), tmp_path / "my/language-model")
    write("trees/en.conllu", agreement_trees(40))
    assert "80 arcs cut in 40 sentences" in follow(recipe("use it"))
    assert (tmp_path / "cuts.png").exists()


@pytest.mark.long
def test_did_fine_tuning_change_it(follow, models, tmp_path):
    printed = follow(recipe("fine-tuning"))
    assert printed.count("method:probe|") == 2 and "A - B for each layer" in printed
    assert (tmp_path / "changes/changes.tsv").exists()


@pytest.mark.long
def test_in_my_language(follow, models, tmp_path):
    printed = follow(recipe("my language"))
    assert all(part in printed for part in ("(NP er , Jörg)", "UAS of A", "context-free"))
    assert (tmp_path / "de.html").exists()


@pytest.mark.long
def test_with_my_parser(follow, models):
    printed = follow(recipe("my parser"))
    assert "recall NP" in printed and "the probe, held out" in printed
    assert re.sub(r"\(X |\)", "", printed.splitlines()[-1]) == "The farmer sees the wolf"


@pytest.mark.long
def test_with_my_method(follow, models):
    assert follow(recipe("my method")).count("signature       method:mine:ends|") == 3


@pytest.mark.long
def test_on_my_corpus_with_my_method_beside_the_built_in_ones(follow, tmp_path):
    method = dict(recipe("my method"))
    analysis = yaml.safe_load((ROOT / "config/config.yaml").read_text())["analysis"]
    for key, own in yaml.safe_load(method["yaml"])["analysis"].items():
        analysis[key] += own
    start = [("python", method["python"]), ("sh", "balustrade init")]
    printed = follow(start + recipe("my corpus"), analysis=analysis)
    assert " sieht " in printed.splitlines()[-1]
    results = tmp_path / "results/mine"
    assert "explorers/de/de-en.html" in (results / "report/index.html").read_text()
    tested = table(results, "scores").dropna(subset="baseline")
    assert set(tested["control"]) == {"none", *analysis["controls"]}
    combinations = len(analysis["protocols"]) * len(analysis["methods"])
    assert len(tested.groupby(["protocol", "method"])) == combinations
    heldout = table(results, "heldout").query("language == 'en' and method == 'mine:ends'")
    assert set(heldout.query("protocol == 'mine:NOUN_PHRASES'")["system"]) == {"en-de", "rand.init"}


@pytest.mark.long
def test_in_python(follow, models):
    tree, scores = follow(recipe("Python")).splitlines()
    assert re.sub(r"\(X |\)", "", tree) == "The old farmer sees the wolf ."
    assert scores.startswith("F1 ")


def test_the_worked_example(follow):
    assert follow(code_blocks((ROOT / "docs/example.md").read_text())).count("\n") == 3


def test_links_between_the_docs_hold():
    for page in [ROOT / "README.md", ROOT / "config/README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page, path, anchor)
