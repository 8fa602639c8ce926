"""Follows the tutorials and the recipes in docs/, on toy files under the names that they use."""

import gzip
import re
import shlex
import subprocess
import sys
from copy import deepcopy

import pytest
import yaml
from snakemake.utils import update_config
from transformers import AutoConfig

from helpers import tiny_models, warm
from helpers.agreement import agreement_trees
from helpers.commands import command
from helpers.examples import LANGUAGES
from helpers.language_models import language_model, save
from helpers.paths import ROOT
from helpers.projects import CORPUS, TINY, TREEBANK

# A probe takes 200 trees, and a test needs 30 more.
PROBED = CORPUS[:240]
ROW = "{}\t{}\t_\t_\t_\t_\t{}\tdep\t_\t_\n"
# Other tests install the package, and submit jobs to a cluster.
NOT_RUN = re.compile(r"make setup|source .*|.* --profile profiles/slurm")


def code_blocks(page, heading=""):
    """Return the kind and the text of each block on a page, or under one of its headings."""
    text = (ROOT / "docs" / page).read_text()
    if heading:
        text = re.split(r"\n##+ ", text.split(f"# {heading}\n")[1])[0]
    return re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)


def recipe(heading):
    return code_blocks("recipes.md", heading)


def chains(sentences, side):
    """Return CoNLL-U in which each word hangs on the one before."""
    trees = (enumerate(texts[side].replace(".", " .").split()) for texts, _ in sentences)
    return "\n".join("".join(ROW.format(i + 1, word, i) for i, word in tree) for tree in trees)


def leaves(brackets):
    return re.sub(r"\(X |\)", "", brackets)


@pytest.fixture
def follow(tmp_path, write, monkeypatch, capsys):
    """Return a function that runs code blocks, and gives what each command or script printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    for name in "trees/en.mrg", "parsed.mrg":
        write(name, "\n".join(trees[0] for _, trees in PROBED))

    def shell(line):
        echoed, _, line = line.rpartition(" | ")
        name, *arguments = shlex.split(line, comments=True)
        if name == "cat":
            return (tmp_path / arguments[0]).read_text()
        assert name == "balustrade"
        if arguments[0] in ("run", "report"):  # these start Snakemake, in a process of its own
            program = [warm.python(), "-m", name, *arguments]
            done = subprocess.run(program, capture_output=True, text=True, check=False)
        else:
            done = command(*arguments, input=" ".join(shlex.split(echoed)[1:]))
        assert done.returncode == 0, line + done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout + done.stderr

    def run_blocks(blocks):
        printed = []
        for kind, code in blocks:
            if kind == "sh":
                lines = code.replace("\\\n", "").splitlines()
                printed += [shell(line) for line in lines if not NOT_RUN.fullmatch(line)]
            elif name := re.match(r"# (\w+\.py)\n", code):
                write(name[1], code)
            elif kind == "python":
                capsys.readouterr()
                exec(code, {})
                printed.append(capsys.readouterr().out)
        return printed

    return run_blocks


@pytest.fixture
def dumped(follow, tmp_path):
    """The recipes' model, and its `dump.h5`."""
    tiny_models.build("roberta", tmp_path / "FacebookAI/roberta-base")
    kind, code = recipe("What do the hidden states hold?")[0]
    follow([(kind, code.splitlines()[0])])


@pytest.mark.long
def test_the_tutorial_on_the_paper(follow, write):
    for side, language in enumerate(LANGUAGES):
        write(f"text.{language}", "".join(f"{texts[side]}\n" for texts, _ in CORPUS))
    write("trees.en", "".join(f"{trees[0]}\n" for _, trees in TREEBANK))
    config = deepcopy(TINY)
    update_config(config, {"name": "demo", "languages": ["en", "de"], "references": {"de": None}})
    demo = yaml.safe_load((ROOT / "config/demo.yaml").read_text())
    update_config(config, {key: demo[key] for key in ("analysis", "fitting", "figures")})
    for name in "config.yaml", "config/demo.yaml":
        write(name, yaml.safe_dump(config))

    printed = follow(code_blocks("tutorial-paper.md"))
    run, table, words, selection, planned, rerun, cluster = printed

    assert "results/demo/report/index.html" in run
    assert all(system in table for system in ("over whole words", "untrained", "en→de"))
    assert "F1 - baseline" in words and "protocol:words" in words
    assert "held-out F1" in selection
    assert "select_heads" in planned and not re.search(r"\b(train|dump)\b", planned)
    assert "rule select_heads" in rerun and "rule train" not in rerun
    assert re.search(r"train +6\n", cluster)


@pytest.mark.long
def test_the_tutorial_on_a_model(follow, write, tmp_path, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    write("nltk/corpora/treebank/combined/wsj_0001.mrg", (tmp_path / "parsed.mrg").read_text())
    base = "distilbert/distilbert-base-uncased"
    for name in "FacebookAI/roberta-base", base:
        tiny_models.build("roberta", tmp_path / name)
    tuned = tiny_models.build("roberta", tmp_path / f"{base}-finetuned-sst-2-english")
    tiny_models.save_random(AutoConfig.from_pretrained(tuned), tuned, seed=1)

    report, _, _, compared = follow(code_blocks("tutorial-model.md"))

    assert "roberta-base's attention" in report
    assert "roberta-base.html" in (tmp_path / "out/index.html").read_text()
    assert compared.count("method:probe|") == 2 and "A - B for each layer" in compared
    text = (ROOT / "docs/tutorial-model.md").read_text()
    named = re.findall(r"`((?:out|changes)/[\w/.-]*)`", text)
    assert named and [path for path in named if not (tmp_path / path).exists()] == []


def test_the_worked_example_prints_what_the_page_shows(follow):
    code, (_, shown) = code_blocks("method.md", "A worked example")
    assert follow([code]) == [shown]


@pytest.mark.long
def test_the_config_for_my_corpus_and_my_method_gives_a_plan(follow, write):
    for side, language in enumerate(LANGUAGES):
        lines = "".join(f"{texts[side]}\n" for texts, _ in CORPUS)
        write(f"data/train.{language}.gz", gzip.compress(lines.encode()))
    write("trees/en.conllu.gz", gzip.compress(chains(TREEBANK, 0).encode()))
    write("trees/de/one.conllu", chains(TREEBANK, 1))
    corpus = dict(code_blocks("workflow.md", "Train on your own corpus"))
    method = dict(recipe("Does my own method find more?"))
    write("config.yaml", corpus["yaml"] + method["yaml"])
    (plan,) = follow([("python", method["python"]), ("sh", corpus["sh"].splitlines()[0])])
    assert re.search(r"train +2\n", plan)


@pytest.mark.long
def test_in_my_language(follow, write, tmp_path):
    tiny_models.build("xlm-roberta", tmp_path / "FacebookAI/xlm-roberta-base")
    write("trees/de.conllu", chains(PROBED, 1))
    trees, _, _, compared = follow(recipe("Is there syntax in my language?"))
    assert trees.count("sieht") > 1
    assert "UAS of A" in compared and "context-free" in compared


@pytest.mark.long
def test_does_the_model_use_the_syntax(follow, write, tmp_path):
    save(language_model("gpt2"), tmp_path / "distilbert/distilgpt2")
    write("trees/en.conllu", agreement_trees(40))
    (printed,) = follow(recipe("Does the model use the syntax?"))
    assert "80 arcs cut in 40 sentences" in printed
    assert (tmp_path / "cuts.png").exists()


@pytest.mark.long
def test_the_recipes_that_read_a_dump(follow, dumped, tmp_path):
    _, states, embeddings = follow(recipe("What do the hidden states hold?"))
    assert "states" in states and "embeddings" in embeddings

    follow(recipe("How do I look at single heads?"))
    assert "roberta-base" in (tmp_path / "page.html").read_text()

    fitted, parsed = follow(recipe("How do I parse new text?"))
    assert "the probe, held out" in fitted
    assert leaves(parsed.splitlines()[0]) == "The farmer sees the wolf"

    assert "recall NP" in follow(recipe("How do I score another parser?"))[0]
    assert "".join(follow(recipe("Does my own method find more?"))).count("method:mine:ends|") == 3

    tree, scores = follow(recipe("Can I do it in Python?"))[0].splitlines()
    assert leaves(tree) == "The old farmer sees the wolf ."
    assert scores.startswith("F1 ")
