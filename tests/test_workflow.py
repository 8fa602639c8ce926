import hashlib
import json

import pytest
import torch
import yaml
from examples import LANGUAGES, command
from projects import PAIRS, TREEBANK, Project

from balustrade.corpus import catalogue


def test_every_pair_learns_to_translate(finished):
    table = finished.table("bleu")
    assert list(table.columns[:3]) == ["system", "bleu", "signature"]
    assert list(table["system"]) == PAIRS
    assert (table["bleu"] > table["copy_bleu"] + 20).all()


def test_table_2_has_each_languages_systems_and_baselines(finished):
    table = finished.table("trees")
    assert " ".join(table.columns[:8]) == (
        "language system method protocol precision recall f1 sentences"
    )
    for language in LANGUAGES:
        trained = [pair for pair in PAIRS if pair.startswith(language)]
        systems = table[table["language"] == language]["system"]
        assert list(systems) == ["rbal", "lbal", "rand.init", *trained]
    assert set(table["sentences"]) == {25}


def test_the_command_line_gives_the_tables_figures(finished):
    files = finished.results / "attention/de/de-fr.h5", "--reference"
    files += (finished.results / "references/de.jsonl",)
    base = finished.table("trees").set_index("system").loc["de-fr"]
    row = finished.table("selection").set_index(["system", "direction"]).loc["de-fr", "add"]
    selection = json.loads(command("select", *files, "--first", "10", "--json").stdout)
    assert row["heads"] == ",".join(selection["heads"])
    scores = json.loads(command("evaluate", *files, "--heads", row["heads"], "--json").stdout)
    assert base["f1"] + row["f1_gain"] == pytest.approx(100 * scores["f1"], abs=1e-3)


def test_all_tables_come_in_three_forms_and_table_2_is_printed(finished):
    assert len(finished.table("selection")) == 12
    assert finished.table("layers")["share"].sum() == pytest.approx(100, abs=1e-3)
    assert len(list((finished.results / "tables").iterdir())) == 4 * 3
    assert (finished.results / "tables/trees.md").read_text() in finished.output
    assert "results/tiny/tables/" in finished.output


def test_treebank_sentences_are_not_trained_on(finished):
    training = (finished.results / "corpus/train.fr.txt").read_text().splitlines()
    assert not {texts[2] for texts, _ in TREEBANK} & set(training)
    report = json.loads((finished.results / "corpus/split.json").read_text())
    assert report == {"train": 570, "dev": 20, "eval": 5, "removed_from_training": 5}


def test_the_results_say_what_they_were_made_from(finished):
    def read(name):
        return yaml.safe_load((finished.results / "provenance" / name).read_text())

    assert read("config.yaml")["selection"] == {"sentences": 10}
    assert read("config.yaml")["training"]["label_smoothing"] == 0.1
    assert read("seeds.json") == dict.fromkeys(["split", "rand.init", *PAIRS], 1)
    assert read("versions.json")["packages"]["torch"] == torch.__version__
    assert f"torch {torch.__version__}" in (finished.results / "logs/train.en-de.log").read_text()
    inputs = [*finished.folder.glob("text.*"), *finished.folder.glob("trees.*")]
    checksums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in inputs}
    assert read("inputs.json") == checksums


def test_a_second_run_does_nothing(finished):
    again = finished.run()
    assert again.returncode == 0
    assert "Nothing to be done" in again.stdout


def test_a_wrong_key_stops_the_run_before_any_job(tmp_path):
    done = Project(tmp_path).run(changes={"selection": {"sentense": 5}})
    assert done.returncode == 1
    assert done.stdout.count("did you mean `sentences`?") == 1
    assert "Traceback" not in done.stdout
    assert not (tmp_path / "results").exists()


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
