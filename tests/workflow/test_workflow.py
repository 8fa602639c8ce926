import hashlib
import importlib.metadata
import json
import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest
import yaml

from balustrade import attend, evaluate, fit, read_trees, select
from balustrade.corpus import catalogue
from balustrade.corpus.subwords import Subwords
from balustrade.pipeline.tables import wanted_tables
from helpers.commands import command
from helpers.pages import broken_links
from helpers.projects import TINY, TREEBANK, Project, load_config

PAIRS = ["en-de", "de-en"]


def test_every_pair_learns_to_translate(finished):
    table = finished.table("bleu")
    assert list(table.columns[:3]) == ["system", "bleu", "signature"]
    assert list(table["system"]) == PAIRS
    assert (table["bleu"] > table["copy_bleu"] + 20).all()


def test_table_2_has_the_systems_and_baselines(finished):
    table = finished.table("trees")
    assert " ".join(table.columns[:8]) == (
        "language system method protocol precision recall f1 sentences"
    )
    assert list(table["system"]) == ["rbal", "lbal", "rand.init", "de-en"]
    assert set(table["sentences"]) == {25}


def test_the_command_line_gives_the_tables_figures(finished):
    files = finished.results / "attention/de/de-en.h5", "--reference"
    files += (finished.results / "references/de.jsonl",)
    base = finished.table("trees").set_index("system").loc["de-en"]
    row = finished.table("selection").set_index(["system", "direction"]).loc["de-en", "add"]
    selection = json.loads(command("select", *files, "--first", "10", "--json").stdout)
    assert row["heads"] == ",".join(selection["heads"])
    scores = json.loads(command("evaluate", *files, "--heads", row["heads"], "--json").stdout)
    for name in "precision", "recall", "f1":
        assert base[name] + row[f"{name}_gain"] == pytest.approx(100 * scores[name], abs=1e-3)


def test_the_command_line_gives_the_fair_tables_figures(finished):
    files = finished.results / "attention/de/de-en.h5", finished.results / "references/de.jsonl"
    options = {"method": "chart", "protocol": "standard"}

    def row(name, **more):
        table = finished.table(name)
        wanted = {"system": "de-en", **options, **more}
        ((_, found),) = table[(table[[*wanted]] == [*wanted.values()]).all(axis=1)].iterrows()
        return found

    scores = evaluate(*files, **options, versus=True)
    shown = row("scores", control="none")
    assert shown[["f1", "f1_low", "f1_high"]].tolist() == pytest.approx(
        [100 * value for value in (scores.f1, *scores.intervals["f1"])], abs=1e-3
    )
    assert shown["baseline"] == scores.versus["baseline"]
    random = evaluate(*files, **options, control="random")
    assert row("controls", attention="random")["f1"] == pytest.approx(100 * random.f1, abs=1e-3)
    recall = scores.summary()["recall_by_label"]["NP"]["recall"]
    assert row("labels", label="NP")["recall"] == pytest.approx(100 * recall, abs=1e-3)
    selection, shown = select(*files, **options, first=10), row("heldout")
    assert (shown["heads"], shown["sentences"]) == (",".join(selection.heads), 15)
    assert shown["f1"] == pytest.approx(100 * selection.heldout.f1, abs=1e-3)


def test_the_rivals_are_those_of_the_commands(finished):
    dump, trees = (
        finished.results / "attention/de/de-en.h5",
        finished.results / "references/de.jsonl",
    )
    twin = attend(finished.results / "models/de-en", reference=trees, context_free=True, threads=1)
    probes = [fit(dump, trees, first=12, control="distance"), fit(twin, trees, first=12)]
    papers = [evaluate(dump, trees, control="distance"), evaluate(twin, trees)]
    by_method = finished.table("scores").query("system == 'de-en' and method == 'balusters'")
    for table, expected in (
        (finished.table("verdicts"), [each.heldout.f1 for each in probes]),
        (by_method, [each.f1 for each in papers]),
    ):
        found = table.iloc[0][["distance", "context_free"]].tolist()
        assert found == pytest.approx([100 * value for value in expected], abs=1e-3)


def test_every_score_says_how_many_words_are_split_and_where_its_sentences_are_from(finished):
    subwords = Subwords.load(finished.results / "subwords/subwords.model")
    trees = list(read_trees(finished.results / "references/de.jsonl"))
    split = [len(subwords.encode_word(word)) > 1 for tree in trees for word in tree.words]
    for name in "trees", "selection", "scores", "controls", "branching", "labels", "lengths":
        german = finished.table(name).query("language == 'de'")
        assert german["split_words"].tolist() == pytest.approx(
            [100 * sum(split) / len(split)] * len(german), abs=1e-3
        )
        # The first 10 of the treebank's 25 scored sentences are in the corpus too.
        assert set(german["in_corpus"]) == {40}
    for name in "summary.md", "report/index.html":
        text = " ".join((finished.results / name).read_text().split())
        assert "40.0% of the sentences are from the training corpus" in text


def test_each_head_has_its_own_score_and_the_classes_add_up(finished):
    heads = finished.table("heads").set_index(["system", "head"])
    files = finished.results / "attention/de/de-en.h5", finished.results / "references/de.jsonl"
    own = evaluate(*files, heads="L2H1")
    assert heads.sort_index().loc[("de-en", "L2H1"), ["f1", "f1_low", "f1_high"]].tolist() == (
        pytest.approx([100 * value for value in (own.f1, *own.intervals["f1"])], abs=1e-3)
    )
    assert heads["shift"].dtype == int
    shares = finished.table("classes").select_dtypes("number").sum(axis=1)
    assert shares.tolist() == pytest.approx([100] * len(shares))


def test_a_trained_model_translates_standard_input(finished):
    text = (finished.results / "corpus/eval.en.txt").read_text()
    done = command("translate", "--model", finished.results / "models/en-de", input=f"\n{text}")
    assert done.stdout == "\n" + (finished.results / "translations/en-de.txt").read_text()


def test_the_first_page_mirrors_the_paper_and_the_second_has_all_else(finished, page):
    page.goto((finished.results / "report/details.html").as_uri())
    tables = [path.read_text() for path in finished.results.glob("tables/*.md")]
    assert page.locator("table").count() == sum("Nothing was measured" not in t for t in tables)
    pictures = [*finished.results.glob("figures/overview/*.png")]
    assert page.locator("figcaption").count() == len(pictures) > 0
    assert broken_links(page) == []

    page.get_by_role("link", name="The answer").click()
    assert page.locator("main p").first.inner_text().startswith("This run has too few sentences")
    assert page.inner_text("#answer").startswith("There is no verdict on de→en")
    text = page.inner_text("main")
    headings = [each.partition(":")[0] for each in page.locator("h3").all_inner_texts()]
    assert headings[:7] == [*(f"Table {n}" for n in "1234"), *(f"Figure {n}" for n in "123")]
    assert "These are small models" in text and "this run lacks its model size" in text
    assert page.locator("th", has_text="published").count() == 8
    assert "39.8" in page.locator("table", has_text="copying the source").inner_text()
    assert broken_links(page) == []
    page.get_by_role("link", name="de→en", exact=True).click()
    page.wait_for_selector("body[data-ready]")


@pytest.mark.long
def test_snakemakes_own_report(finished, tmp_path):
    finished.finish("--report", str(tmp_path / "report.zip"))
    names = {Path(name).name for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()}
    assert {"report.html", "trees.tsv", "sentence1.tree.png", "de-en.html"} <= names


@pytest.mark.long
def test_a_failed_rule_shows_its_cause(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "text.de").write_text("Nur eine Zeile.\n")
    done = project.run("results/tiny/corpus/intersection.json")
    assert done.returncode == 1
    assert "text.de has 1 lines, text.en has 600 lines" in done.stdout
    assert "Traceback" not in done.stdout


@pytest.mark.long
def test_another_snakefile_imports_the_workflow_as_a_module(tmp_path, write):
    project = Project(tmp_path)
    write(
        "Snakefile",
        "import balustrade\n"
        "module syntax:\n    snakefile: balustrade.snakefile()\n    config: config['syntax']\n"
        "use rule * from syntax as syntax_*\n",
    )
    settings = {"base": {"syntax": TINY}, "root": tmp_path}
    assert {f"train.{pair}" for pair in PAIRS} < {*project.planned("syntax_all", **settings)}
    project.finish("results/tiny/corpus/split.json", **settings)
    assert json.loads((project.results / "corpus/split.json").read_text())["train"] == 570


def test_all_tables_come_in_three_forms_and_a_small_one_is_printed(finished):
    assert [*finished.table("selection")["direction"]] == ["add", "remove"]
    assert finished.table("layers")["share"].sum() == pytest.approx(100, abs=1e-3)
    suffixes = Counter(path.suffix for path in (finished.results / "tables").iterdir())
    del suffixes[".json"]  # what the report's pages show of the tables
    assert suffixes == dict.fromkeys([".tsv", ".md", ".tex"], len(wanted_tables(load_config({}))))
    f1 = finished.table("trees").set_index("system")["f1"]["de-en"]
    assert re.search(rf"(?m)^de→en +[\d.]+ +{f1:.1f} ", finished.output)
    assert "The report is results/tiny/report/index.html" in finished.output


def test_treebank_sentences_are_not_trained_on(finished):
    training = (finished.results / "corpus/train.de.txt").read_text().splitlines()
    assert not {texts[1] for texts, _ in TREEBANK} & set(training)
    report = json.loads((finished.results / "corpus/split.json").read_text())
    assert report == {"train": 570, "dev": 20, "eval": 5, "removed_from_training": 5}


def test_the_results_say_what_they_were_made_from(finished):
    def read(name):
        return yaml.safe_load((finished.results / "provenance" / name).read_text())

    assert read("config.yaml")["selection"]["sentences"] == 10
    assert read("config.yaml")["training"]["label_smoothing"] == 0.1
    assert read("seeds.json") == dict.fromkeys(["split", "rand.init", *PAIRS], 1)
    assert read("versions.json")["packages"]["torch"] == importlib.metadata.version("torch")
    inputs = [*finished.folder.glob("text.*"), *finished.folder.glob("trees.de")]
    checksums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in inputs}
    assert read("inputs.json") == checksums


def test_a_second_run_does_nothing(finished):
    again = finished.run(cold=True)  # with another hash seed
    assert again.returncode == 0
    assert "Nothing to be done" in again.stdout


@pytest.mark.long
def test_a_wrong_key_stops_the_run_before_any_job(tmp_path):
    done = Project(tmp_path).run(changes={"selection": {"sentense": 5}})
    assert done.returncode == 1
    assert done.stdout.count("did you mean `sentences`?") == 1
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.long
def test_a_failed_download_ends_the_run_with_one_message(tmp_path, server, write):
    write(f"served/c/{catalogue.CONDA_PACKAGE}", "not the package")
    project = Project(tmp_path)
    downloads = {"cache": "cache", "nltk_url": server.url, "conda_channel": f"{server.url}/c"}
    targets = [f"results/tiny/downloads/{name}" for name in ("penn-sample", "comtrans")]
    done = project.run(
        *targets,
        changes={"downloads": downloads},
        environment={"HOME": str(tmp_path), "NLTK_DATA": ""},
    )
    if "using the copy in" in done.stdout:
        pytest.skip("this machine has the NLTK data installed")
    assert done.returncode == 1
    assert done.stdout.count("wrong checksum") == done.stdout.count("set NLTK_DATA") == 1
    assert "Traceback" not in done.stdout
    assert not (project.results / "downloads/penn-sample").exists()
