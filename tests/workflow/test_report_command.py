"""`balustrade report`, on tiny models and a treebank of dependencies."""

import json
import re
import shutil
import subprocess
import sys
from html import unescape
from urllib.parse import unquote

import pandas as pd
import pytest

import balustrade
from helpers import warm
from helpers.agreement import agreement_trees
from helpers.commands import command
from helpers.examples import toy_sentences
from helpers.language_models import language_model
from helpers.tiny_models import build, save_twinless

COLD_PYTHON = sys.executable


@pytest.fixture
def warm_jobs(monkeypatch):
    monkeypatch.setattr(sys, "executable", warm.python())


def dependencies(text):
    """Each noun phrase hangs on its noun, and the nouns on the verb."""
    words = text.replace(".", " .").split()
    verb = words.index("the", 1)
    nouns = verb - 1, len(words) - 1
    for number, word in enumerate(words, 1):
        head = verb if number in nouns or word == "." else nouns[number > verb]
        head, relation = (
            (0, "root") if number == verb else (head, "mod" if head in nouns else "arg")
        )
        tag = "PUNCT" if word == "." else "X"
        yield f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
    yield "\n"


@pytest.mark.long
@pytest.mark.usefixtures("warm_jobs")
def test_one_command_answers_and_a_second_model_adds_only_its_own_work(tmp_path, page):
    build("bert", tmp_path / "{lr}/bert")
    save_twinless(build("gpt2", tmp_path / "twinless"))
    rows = (row for texts, _ in toy_sentences(80, 0) for row in dependencies(texts[0]))
    (tmp_path / "<best>.conllu").write_text("".join(rows))
    given = ["report", "--reference", "<best>.conllu", "--sentences", "70", "-o", "my report/"]
    given += ["--model", "{lr}/bert"]

    line = [COLD_PYTHON, "-m", "balustrade", *given]
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if "dump pretrained" in line)
        config = (tmp_path / "my report/work/config.yaml").read_text()
        second = command(*given, "--sentences", 5, cwd=tmp_path)
        first.kill()
    assert second.returncode == 1 and "another run is at work there" in second.stderr
    assert (tmp_path / "my report/work/config.yaml").read_text() == config

    done = command(*given, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.match(r".*bert's attention.* points \[", done.stdout)
    assert "fit parsers: und.bert" in done.stderr
    assert not re.search("rule|select heads|heldout", done.stderr)
    dry_run = [sys.executable, "-m", "balustrade", "run", "-n"]  # `run` replaces its process
    rest = subprocess.check_output(dry_run, cwd=tmp_path / "my report/work", text=True)
    assert "select_heads" in rest and "dump_pretrained" not in rest

    mine = tmp_path / "my report/files/mine.txt"
    mine.write_text("kept")
    again = command(*given, "--model", "twinless", "--json", cwd=tmp_path)
    assert again.returncode == 0, again.stderr
    assert "twinless: has no context-free twin, since" in again.stderr
    assert "und.bert" not in again.stderr
    assert mine.read_text() == "kept"
    bert, twinless = json.loads(again.stdout)["models"].values()
    rivals = [score for score in bert["rivals"].values() if score is not None]
    assert bert["margin"] <= bert["score"] - max(rivals) + 1e-9
    assert (bert["protocol"], twinless["rivals"]["context-free"]) == ("dependency", None)
    assert twinless["verdict"] in ("none", "trace", "present")

    copy = shutil.move(tmp_path / "my report", tmp_path / "elsewhere")
    shutil.rmtree(copy / "work")
    html = (copy / "index.html").read_text() + (copy / "details.html").read_text()
    links = set(re.findall(r'(?:href|src)="(?!#|data:)([^"#]+)', html))
    assert "files/tables/verdicts.tsv" in links
    assert [link for link in links if not (copy / unquote(link)).is_file()] == []
    claims = pd.read_csv(copy / "files/tables/answers.tsv", sep="\t")
    assert claims.groupby("protocol").size().to_dict() == {
        "paper": 2,
        "standard": 4,
        "dependency": 4,
    }

    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((copy / "index.html").as_uri())
    box = page.locator("#answer").bounding_box()
    assert box["y"] + box["height"] < 800
    assert page.locator("#answer img").evaluate("image => image.naturalWidth") > 0
    page.click("a[href^='explorers/']")
    page.click("a[href$='index.html']")
    assert page.url == (copy / "index.html").as_uri()


@pytest.mark.long
@pytest.mark.usefixtures("warm_jobs")
def test_a_series_with_cuts_and_then_one_more_step(tmp_path, write):
    model, tokeniser = language_model("gpt2")
    tokeniser.save_pretrained(tmp_path / "words")
    for step in 20, 100, 3:
        model.transformer.wpe.weight += 0.1 * step
        model.save_pretrained(tmp_path / f"run/checkpoint-{step}")
    trees = write("trees.conllu", agreement_trees(70))
    given = ["report", "--series", "--cuts", "--as-written", "--tokeniser", "words", "-o", "out"]
    given += ["--reference", trees, "--model", "run/checkpoint-100", "--model", "run/checkpoint-3"]
    done = command(*given, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "in order: checkpoint-3, checkpoint-100." in done.stderr
    html = (tmp_path / "out/index.html").read_text()
    for words in (
        "The lead of run is clear",
        "between related words",
        "run's attention at checkpoint-100",
    ):
        assert words in done.stdout and words in unescape(html)
    assert re.search(r'<img src="([^"]*)', html)[1].endswith("/series.und.run.png")
    assert "needs attention in both directions" in html
    assert all(f"overview/{name}.und.run.png" in html for name in ("series", "cuts"))
    cuts = pd.read_csv(tmp_path / "out/files/tables/cuts.tsv", sep="\t").iloc[0]
    last = tmp_path / "run/checkpoint-100"
    expected = balustrade.ablate(last, arcs=trees, tokeniser=tmp_path / "words").overall
    assert cuts.difference == pytest.approx(expected.difference, abs=1e-3)
    with balustrade.open_dump(tmp_path / "out/work/results/report/attention/und/run.h5") as dump:
        assert dump.identity.as_written

    again = command(*given, "--model", "run/checkpoint-20", "--json", cwd=tmp_path)
    assert again.returncode == 0, again.stderr
    assert re.findall(r"(?m)  \w[\w ]*: und\.(.*)", again.stderr) == ["run.checkpoint-20"]
    series = pd.read_csv(tmp_path / "out/files/tables/series.tsv", sep="\t")
    assert series["step"].tolist() == [3, 20, 100]
    steps = json.loads(again.stdout)["models"]
    assert [*steps] == series["name"].tolist()
    scores = [100 * each["score"] for each in steps.values()]
    assert scores == pytest.approx(series["score"].tolist(), abs=1e-3)
    assert list(tmp_path.glob("out/work/results/report/steps/**/*.h5")) == []


@pytest.mark.long
@pytest.mark.usefixtures("warm_jobs")
@pytest.mark.parametrize(
    ("trees", "environment", "cause"),
    [("(S a b", {}, "lacks a `)`"), ("(S a b)", {"SNAKEMAKE_PROFILE": "absent"}, "absent")],
)
def test_a_failed_report_prints_the_cause(tmp_path, write, monkeypatch, trees, environment, cause):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    model = build("bert", tmp_path / "bert")
    with pytest.raises(balustrade.BalustradeError, match=re.escape(cause)):
        balustrade.report(model, tmp_path / "out", reference=write("trees.mrg", trees))


@pytest.mark.parametrize("name", ["index.html", "details.html", "files", "explorers", "work"])
def test_a_report_is_not_written_over_other_files(tmp_path, write, name):
    write(f"out/{name}", "mine")
    with pytest.raises(balustrade.BalustradeError, match=f"{name}: is no part of a report"):
        balustrade.report("some/model", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == [name]


@pytest.mark.parametrize("name", ["details.html", "files/tables/new.tsv"])
def test_a_later_report_replaces_only_what_an_earlier_one_wrote(tmp_path, write, monkeypatch, name):
    def workflow(*_):
        for each in "index.html", name:
            write(f"out/work/results/report/report/{each}", "new")

    monkeypatch.setattr("balustrade.pipeline.report._run", workflow)
    write("out/work/results/report/report/index.html", "old")
    old, mine = write("out/index.html", "old"), write(f"out/{name}", "mine")
    model, trees = build("bert", tmp_path / "bert"), write("trees.mrg", "(S a b)")
    with pytest.raises(balustrade.BalustradeError, match=f"{name}: is no part of a report"):
        balustrade.report(model, tmp_path / "out", reference=trees)
    assert (old.read_text(), mine.read_text()) == ("old", "mine")
