"""What users stored with a release must open in every later one. Never remake tests/stored/."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from balustrade import BalustradeError, extract, open_dump
from balustrade.attention.dump import Dump
from balustrade.corpus.subwords import Subwords
from balustrade.models.translator import TranslatorModel
from balustrade.nmt.checkpoints import Checkpoints
from balustrade.nmt.model import Transformer
from balustrade.nmt.step import Trainer
from balustrade.nmt.translator import Translator
from balustrade.treebanks.reference import Reference
from helpers.paths import STORED
from helpers.reversal import RECIPE, UNSEEN, VOCABULARY, reversal

WORDS = ["the", "König", "sees", "é"]


def test_version_1_of_the_subword_model():
    subwords = Subwords.load(STORED / "translator-1/subwords.model")
    assert subwords.encode(WORDS) == [
        270,
        286,
        317,
        311,
        292,
        294,
        300,
        267,
        287,
        287,
        298,
        286,
        200,
        174,
        3,
    ]


def test_version_1_of_the_translator_still_gives_version_1_of_the_dump():
    ((sentence, attention, _),) = TranslatorModel(Translator.load(STORED / "translator-1")).attend(
        [Reference(WORDS, [])]
    )
    with Dump(STORED / "dump-1.h5") as dump:
        assert (len(dump), dump.sentence(0)) == (1, sentence)
        assert sentence.word_of == [0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, None]
        np.testing.assert_allclose(dump.attention(0), attention, atol=1e-6)


def test_version_2_of_the_translator_has_the_decoders_own_vocabulary():
    translator = Translator.load(STORED / "translator-2")
    assert translator.model.target_table[5].tolist() == pytest.approx(
        [-0.0021, 0.0003, 0.0026, 0.0009], abs=1e-4
    )
    assert translator.decode(translator.target_subwords.encode(["der", "König"])) == "der König"
    ((_, attention, _),) = TranslatorModel(Translator.load(STORED / "translator-2")).attend(
        [Reference(["the", "dog"], [])]
    )
    expected = [0.18225, 0.22617, 0.22045, 0.19754, 0.17359]
    assert attention[0, 0, 0].tolist() == pytest.approx(expected, abs=1e-5)


def test_version_1_of_the_hardened_dump():
    (tree,) = extract(STORED / "dump-1-hardened.h5")
    assert len(tree.spans) == 14
    assert [tree] == list(extract(STORED / "dump-1.h5"))


def test_version_2_of_the_dump_has_layer_numbers_multiword_tokens_and_a_skipped_sentence():
    with Dump(STORED / "dump-2.h5") as dump:
        assert [*map(str, dump.heads)] == ["L2H1", "L4H1"]
        assert (len(dump), dump.sentence(0).subwords) == (2, [])
        assert dump.sentence(1).words == ["du", "blé"]
        assert dump.sentence(1).multiword == {0: ["de", "le"]}
        assert dump.attention(1)[1, 0].tolist() == [[0.25, 0.5, 0.25], [0, 0, 1], [0.5, 0, 0.5]]
    assert [*extract(STORED / "dump-2-hardened.h5")] == [*extract(STORED / "dump-2.h5")]


def test_version_3_of_the_dump_has_the_spacing_and_a_treebanks_own_writing():
    with open_dump(STORED / "dump-3.h5") as dump:
        assert dump.identity.as_written
        assert dump.sentence(0).words == ["the", "dog", "'s", '"', "x", '"']
        assert dump.matrices(0, "L2").shape[0] == 2
        (tree,) = extract(dump, parser=STORED / "parser-3-bert.json")
    assert tree.to_conllu(1).startswith('# sent_id = s7\n# text = the dog\'s "x"\n')


def test_version_4_of_the_dump_has_states_and_that_of_the_parser_has_relations():
    with open_dump(STORED / "dump-4.h5") as dump:
        assert dump.states(1).shape == (3, 6, 16)
        for on, heads, relations in (
            ("states", [3, 3, 4, 0, 6, 4], "det amod nsubj root det obj"),
            ("attention", [3, 3, 0, 3, 3, 3], "det amod root obj det det"),
        ):
            _, tree = extract(dump, parser=STORED / f"parser-4-{on}.json")
            assert (tree.heads, tree.relations) == (heads, relations.split())


def test_version_1_of_a_checkpoint_with_muon_goes_on_training():
    shape = Translator.load(STORED / "translator-1").model.shape
    trainer = Trainer(Transformer(shape, VOCABULARY), replace(RECIPE, optimiser="muon"), steps=10)
    state = Checkpoints(STORED / "checkpoint-1-muon", "key", 0).latest()
    trainer.restore(state)
    torch.testing.assert_close(trainer.state()["muon"]["state"], state["muon"]["state"])
    trainer.update(reversal(UNSEEN), np.arange(4))
    assert (trainer.step, trainer.has_diverged()) == (3, False)


def test_version_1_of_the_checkpoint_goes_on_training():
    shape = Translator.load(STORED / "translator-1").model.shape
    trainer = Trainer(Transformer(shape, VOCABULARY), RECIPE, steps=10)
    trainer.restore(Checkpoints(STORED / "checkpoint-1", "key", 0).latest())
    trainer.update(reversal(UNSEEN), np.arange(4))
    assert trainer.step == 3
    assert trainer.recent_loss() == pytest.approx(2.81749, abs=1e-4)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "translator-1", tmp_path / "translator")


@pytest.mark.parametrize("name", ["model.pt", "subwords.model"])
def test_a_cut_off_translator_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-100])
    with pytest.raises(BalustradeError, match=name):
        Translator.load(folder)


def test_later_versions_are_refused(folder):
    path = folder / "subwords.model"
    path.write_bytes(path.read_bytes().replace(b"subwords:1", b"subwords:9"))
    with pytest.raises(BalustradeError, match=r"subwords\.model: has format version 9"):
        Translator.load(folder)
    torch.save(torch.load(folder / "model.pt") | {"version": 9}, folder / "model.pt")
    with pytest.raises(BalustradeError, match=r"model\.pt: has format version 9"):
        Translator.load(folder)


def test_no_object_is_unpickled(folder):
    torch.save(torch.load(folder / "model.pt") | {"about": Path("x")}, folder / "model.pt")
    with pytest.raises(BalustradeError, match="is damaged"):
        Translator.load(folder)
