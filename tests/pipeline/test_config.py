import jsonschema
import pytest
import yaml
from snakemake.cli import parse_config

from balustrade import BalustradeError
from balustrade.pipeline.config import Config
from balustrade.pipeline.loading import generated_files, load_configs, schema
from helpers.paths import ROOT
from helpers.projects import load_config


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("selection: {sentense: 5}", "`selection.sentense` is not a key: did you mean `sentences`"),
        ("colour: red", "`colour` is not a key"),
        ("selection: {sentences: 0}", "`selection.sentences` has 0, but must be greater than"),
        ("selection: {sentences: 2.0}", "`selection.sentences` has 2.0, but must be a valid int"),
        ("training: {epochs: many}", "`training.epochs` has 'many', but must be a valid number"),
        ("training: {epochs: true}", "`training.epochs` has True, but must be a valid number"),
        ("training: {epochs: .nan}", "`training.epochs` has nan, but must be a finite number"),
        ("training: 5", "`training` has 5, but must be a mapping"),
        ("name: 2026-12-25", "`name` has 2026-12-25, which YAML .* put it in quotes"),
        ("snapshots: [5, 5]", "`snapshots` has .* but must not repeat a value"),
        ("pretrained: [{name: a}]", "`pretrained.0.model` is missing"),
        ("references: {en: {pth: x}}", "`references.en.pth` is not a key: did you mean `path`"),
        ("figures: {heads: [H1]}", "`figures.heads.0` has 'H1', but must be a head such as"),
        ("analysis: {protocols: ['absent:x']}", "`analysis.protocols.0` .* No module named"),
        ("sweep: {a: {model: {heads: 7}}}", r"`sweep.a` is wrong:\n  `model.heads` \(7\)"),
        ("sweep: {a: {subwords: {sise: 1}}}", r"`sweep.a` is wrong:\n.* did you mean `size`"),
        ("sweep: {a: {name: b}}", "`sweep.a.name`: a variant cannot change it"),
        ("sweep: {base: {seed: 2}}", "`sweep.base`: the config itself has that name"),
        ("sweep: {../a: {}}", "`sweep.../a` has '../a', but must be a name"),
        ("languages: [en, no]", "`languages.1` has False.*put it in quotes"),
        ("languages: [en, cs]", "`languages` has 'cs', but the corpus has en, de, fr"),
        ("model: {heads: 7}", r"`model.heads` \(7\) must divide `model.width`"),
        ("name: ../elsewhere", "`name` has '../elsewhere', but must be a name of"),
        ("references: {eng: {path: x}}", "`references.eng` is for none of `languages`"),
        ("references: {en: {path: absent}}", "`references.en.path`: absent: no such file"),
        ("references: {en: {path: 'nltk:x'}}", "choose from nltk:penn-sample"),
        ("references: {en: null, de: null, fr: null}", "trees for none"),
        ("references: {en: {command: x}}", "set `references.en.source: command`"),
        ("references: {en: {source: stanza, path: x}}", "set `references.en.source: treebank`"),
        ("references: {en: {source: command}}", "`references.en.command` is missing"),
        ("references: {en: {source: stanza, models: x}}", "x/resources.json: no such file"),
        ("training: {pairs: {en-es: {}}}", "`training.pairs.en-es` is not a pair"),
        ("training: {pairs: {en-de: {epoch: 1}}}", "did you mean `epochs`"),
        ("corpus: {source: europarl, archive: x}", "`corpus.archive`: x: no such file"),
        ("translators: false", "`pretrained` must name a model"),
        ("languages: [en]", "`languages` needs two or more"),
        ("extra_seeds: [1]", "`extra_seeds` has 1, which is `seed`"),
        ("pretrained: [./absent]", "./absent: no such folder"),
        ("pretrained: [{model: a, languages: [cs]}]", "a has 'cs', which is not among"),
        ("pretrained: [{model: a, prefx: b}]", "did you mean `prefix`"),
        ("pretrained: [{model: a, tags: {cs: ces_Latn}}]", "a has 'cs', which is not among"),
        ("pretrained: [{model: a, tokeniser: ./absent}]", "./absent: no such folder"),
        ("pretrained: [{model: ., name: a, revision: v1}]", "a folder, which has no `revision`"),
        ("pretrained: [{model: a, precision: int8}]", "`pretrained.0.precision` has 'int8'"),
        ("analysis: {controls: [shuffled]}", "`analysis.controls.0` has 'shuffled'"),
        ("figures: {protocol: dependency}", "`figures.protocol` is 'dependency', but must score"),
        ("pretrained: [a/bert, b/bert]", "two systems are called 'bert'"),
        ("pretrained: [a/en-de]", "two systems are called 'en-de'"),
        ("{pretrained: [a], pools: {p: [a, b]}}", "`pools.p` has 'b'"),
        ("pretrained: [{model: a, steps: {5: ./absent}}]", "./absent: no such folder"),
        ("{pretrained: [{model: a, steps: {5: b}}], fitting: {protocols: []}}", "`steps` need"),
        ("masking: {cuts: [en-de]}", "`masking.cuts` has 'en-de', which is not the name of one"),
        ("masking: {arcs: {en: absent}}", "`masking.arcs.en`: absent: no such file"),
        ("masking: {arcs: {cs: 'nltk:universal-de'}}", "`masking.arcs.cs` is for none of"),
        ("analysis: {methods: [cky]}", "`analysis.methods.0` has 'cky', .* choose from: balusters"),
        ("extraction: {hardened: true, layer_means: true}", "needs full matrices"),
        ("training: {epochs: .inf}", "`training.epochs` has inf, but must be a finite number"),
        ("model: {dropout: .nan}", "`model.dropout` has nan"),
        ("corpus: {encoding: ansi-1}", "`corpus.encoding` has 'ansi-1', which is no encoding"),
        ("references: {de: {encoding: rot13}}", "`references.de.encoding` has 'rot13', which"),
        ("figures: {sentences: [1001]}", "has 1001, but `extraction.sentences` is 1000"),
        (
            "{figures: {sentences: [9]}, corpus: {evaluation: 8}, "
            "references: {en: {source: stanza}}}",
            "`figures.sentences` has 9, but `corpus.evaluation` is 8",
        ),
        ("device: gpu", "`device` has 'gpu', but must be 'auto', 'cpu', 'cuda', 'mps' or"),
        ("corpus: {files: [{en: a, de: b}]}", "set `corpus.source: files`"),
        ("corpus: {source: files, files: [{en: a, de: b}]}", "`corpus.files`: a: no such file"),
        ("corpus: {source: files, files: [{en: a, de: b}, {de: c, fr: d}]}", "`corpus.pivot`"),
    ],
)
def test_a_wrong_config_is_refused_by_its_key(change, message):
    with pytest.raises(BalustradeError, match=message):
        load_config(yaml.safe_load(change))


def test_a_figures_sentence_must_be_in_the_treebank(write):
    references = {"en": {"path": str(write("trees", "(S a b) (S c d)"))}}
    assert load_config({"references": references, "figures": {"sentences": [2]}})
    with pytest.raises(BalustradeError, match=r"has 3, but the number of trees in .*trees is 2"):
        load_config({"references": references, "figures": {"sentences": [1, 3]}})


@pytest.mark.parametrize("source", ["comtrans", "files"])
def test_no_translators_need_no_corpus(source):
    corpus = {"source": source, "files": []}
    config = load_config({"translators": False, "pretrained": ["a"], "corpus": corpus})
    assert (config.translators, config.corpus.files) == (False, [])


def test_snapshots_without_translators_get_a_warning(caplog):
    load_config({"snapshots": [10]})
    assert not caplog.text
    load_config({"snapshots": [10], "translators": False, "pretrained": ["a"]})
    assert "`snapshots` does nothing, since `translators` is false" in caplog.text


def test_the_command_line_sets_keys_as_a_file_does():
    settings = {
        "training": "{epochs: 2.5, batch_size: 64, adam_betas: [.5, 0.75]}",
        "references": "{en: null}",
        "downloads": "{cache: null}",
        "extraction": "{hardened: true}",
        "extra_seeds": "[2, 3]",
        "pretrained": "[{model: a, name: '2019', prefix: 'true'}]",
        "translators": "false",
    }
    given = parse_config([f"{key}={text}" for key, text in settings.items()])
    written = {key: yaml.safe_load(text) for key, text in settings.items()}
    config = load_config(given)
    assert config == load_config(written)
    assert config.model_dump(include={"pretrained", "extra_seeds", "translators"}) == {
        "pretrained": [{"model": "a", "name": "2019", "prefix": "true"}],
        "extra_seeds": [2, 3],
        "translators": False,
    }


def test_a_number_needs_no_point():
    config = load_config(yaml.safe_load("training: {learning_rate: 3e-4}"))
    assert config.training.learning_rate == 0.0003


def test_the_demos_file_repeats_the_defaults_and_has_every_key():
    written = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    assert written == Config().model_dump()


def test_an_edit_to_the_demos_file_counts(write):
    configs = load_configs({"seed": 3}, write("config.yaml", "{seed: 2, name: edited}"))
    assert (configs["base"].name, configs["base"].seed) == ("edited", 3)


def test_a_pair_changes_only_the_settings_that_it_names():
    training = {"batch_size": 9, "pairs": {"en-de": {"epochs": 5}}}
    config = load_config({"training": training})
    own, other = (config.training.recipe(pair, seed=1) for pair in ("en-de", "de-en"))
    assert (own.epochs, own.batch_size, other.epochs) == (5, 9, 1.7)


def test_a_resolved_config_gives_the_same_trainings_again():
    written = yaml.safe_load((ROOT / "config/reproduce.yaml").read_text())
    written["training"]["pairs"] = {"en-fr": {"clip_norm": 2}}
    config = load_config(written)
    again = load_config(yaml.safe_load(yaml.safe_dump(config.model_dump())))
    assert again == config
    assert repr(again.training.recipe("en-fr", 1)) == repr(config.training.recipe("en-fr", 1))


def test_a_variant_is_laid_over_the_config_and_null_takes_one_back():
    sweep = {4000: {"model": {"heads": "2"}}, "gone": None}
    configs = load_configs({"model": {"width": 8}, "sweep": sweep}, ROOT / "config/config.yaml")
    shapes = {name: (each.model.width, each.model.heads) for name, each in configs.items()}
    assert shapes == {"base": (8, 8), "4000": (8, 2)}


@pytest.mark.parametrize(("name", "text"), generated_files().items(), ids=generated_files())
def test_a_generated_file_is_up_to_date(name, text):
    assert (ROOT / name).read_text() == text, "run `make format`"


def test_the_schema_takes_every_preset():
    validator = jsonschema.Draft202012Validator(yaml.safe_load(schema()))
    for preset in ROOT.glob("config/*.yaml"):
        validator.validate(yaml.safe_load(preset.read_text()))
    assert not validator.is_valid({"selection": {"sentences": 0}})


def test_every_key_has_a_description():
    whole = yaml.safe_load(schema())
    keys = [key for part in (whole, *whole["$defs"].values()) for key in part["properties"].items()]
    assert len(keys) > 100
    assert [name for name, key in keys if not key.get("description")] == []
