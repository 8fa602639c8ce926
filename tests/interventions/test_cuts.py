"""`ablate --arcs`, against plain loops and on a language whose syntax is known."""

import functools
import json
import random

import pytest
import torch
from torch.nn import functional

import balustrade
from balustrade import BalustradeError
from balustrade.nmt.model import PaddedAttention, shift_right
from balustrade.nmt.translator import Translator
from balustrade.reporting.canvas import style
from balustrade.reporting.cuts import cuts_answer, cuts_figure
from helpers.agreement import agreement_model, agreement_trees, conllu, made_up_trees
from helpers.commands import command
from helpers.figures import assert_legible
from helpers.language_models import language_model, save
from helpers.paths import STORED

ablate = functools.partial(balustrade.ablate, threads=1)

TRANSLATOR = STORED / "translator-1-trained"
WORDS = ["the", "Bäcker", "old", "wolf", "sees", "König"]
# Only words 1 and 5 are related from afar, and only 2 and 6 are as far apart.
HEADS = [5, 3, 4, 5, 0, 5]
ARC, CONTROL = (0, 4), (1, 5)
TARGET = "der alte Wolf"


@pytest.fixture
def tree(write):
    return write("tree", conllu([[(w, "_", h, "_") for w, h in zip(WORDS, HEADS, strict=True)]]))


def allowed(pieces, start, size, pair, causal=False):
    """Return 1 x 1 x n x n for a sentence whose words have these ids, from the place `start` on."""
    places = [start + sum(map(len, pieces[:word])) for word in range(len(pieces) + 1)]
    mask = torch.ones(size, size, dtype=torch.bool)
    if pair:
        earlier = slice(places[pair[0]], places[pair[0] + 1])
        later = slice(places[pair[1]] - causal, places[pair[1] + 1])
        mask[later, earlier] = mask[earlier, later] = False
    return (mask.tril() if causal else mask)[None, None]


def plain_loss(family, model, tokeniser, pair):
    """Cut by transformers' own mask, which shares no code with the hooks."""
    prefix = "x " if family == "bart" else ""
    texts = [(" " if place or prefix else "") + word for place, word in enumerate(WORDS)]
    pieces = tokeniser(texts, add_special_tokens=False)["input_ids"]
    assert max(map(len, pieces)) > 1
    ids = tokeniser(prefix + " ".join(WORDS), return_tensors="pt")["input_ids"]
    if family == "gpt2":
        ids = functional.pad(ids, (1, 0), value=tokeniser.bos_token_id)
    size, causal = ids.shape[1], family in ("gpt2", "llama")
    mask = -1e9 * ~allowed(pieces, 1 + bool(prefix), size, pair, causal)
    if causal:
        return model(ids, attention_mask=mask, labels=ids).loss.item()
    if family == "bart":
        labels = tokeniser(TARGET, return_tensors="pt")["input_ids"]
        encoded = model.get_encoder()(ids, attention_mask=mask)
        return model(encoder_outputs=encoded, labels=labels).loss.item()
    hidden = torch.eye(size, dtype=torch.bool)[1:-1]
    rows, labels = ids.where(~hidden, tokeniser.mask_token_id), ids.where(hidden, -100)
    return model(rows, attention_mask=mask, labels=labels).loss.item()


@pytest.mark.parametrize("family", ["gpt2", "llama", "bert", "roberta", "bart"])
def test_the_losses_are_those_under_transformers_own_mask(family, tree, write, monkeypatch):
    monkeypatch.setattr("balustrade.interventions.families.BATCH_POSITIONS", 45)
    loaded = language_model(family)
    options = {"target": write("de", TARGET), "prefix": "x"} if family == "bart" else {}
    found = ablate(loaded, arcs=tree, **options)
    expected = [plain_loss(family, *loaded, pair) for pair in (None, ARC, CONTROL)]
    assert [found.intact, found.masked, found.matched] == pytest.approx(expected, abs=2e-6)
    assert abs(found.difference) > 2e-5
    assert (found.overall.arcs, found.interval, found.p_value) == (1, None, None)
    assert "matched by distance alone" in str(found)


@torch.no_grad()
def test_our_translators_encoder_is_cut_and_the_target_may_be_a_treebank(tree, write):
    translator = Translator.load(TRANSLATOR)
    model, subwords, expected = translator.model, translator.subwords, []
    source, target = (torch.tensor([subwords.encode(each)]) for each in (WORDS, TARGET.split()))
    for pair in None, ARC, CONTROL:
        mask = allowed([*map(subwords.encode_word, WORDS)], 0, source.shape[1], pair)
        memory = model.encode(model.embed(source), PaddedAttention(mask))
        state = model.start_decoding(source)
        for cache, own in zip(state.layers, model.source_keys_values(memory), strict=True):
            cache.source = own
        logits = model.logits(model.decode(shift_right(target), state))
        expected.append(functional.cross_entropy(logits[0], target[0]).item())
    german = conllu([[(word, "X", head, "x") for head, word in enumerate(TARGET.split())]])
    for path in write("de.txt", f"{TARGET}\n\n"), write("de.conllu", german):
        found = ablate(TRANSLATOR, arcs=tree, target=path)
        assert [found.intact, found.masked, found.matched] == pytest.approx(expected, abs=2e-6)
    assert abs(found.difference) > 2e-5


@pytest.mark.long
def test_a_model_that_has_learnt_long_agreements_passes_and_an_untrained_one_does_not(write):
    trees = write("trees", agreement_trees(80))
    trained, untrained = (ablate(agreement_model(steps), arcs=trees) for steps in (300, 0))
    assert trained.p_value < 0.01 < 0.05 < untrained.p_value
    assert 0 < trained.interval[0] < trained.difference < trained.interval[1]
    found = [name for name, effect in trained.effects.items() if effect.significant]
    assert found == ["all arcs", "subject", "length 3", "length 5 to 7"]
    assert {*trained.effects} - {*found} == {"idle", "length 4"}
    assert not any(effect.significant for effect in untrained.effects.values())
    # Guessing one verb of four costs ln 4, which is more than a score between 0 and 1 can differ.
    low, high = trained.relations["subject"].interval
    assert 1 < low < trained.relations["subject"].difference < high
    assert trained.to_frame().loc["subject", ["low", "high"]].tolist() == [low, high]
    assert cuts_answer("toy", trained).startswith("toy relies more on attention between")
    assert "does not show" in cuts_answer("toy", untrained)


@pytest.mark.long
def test_made_up_trees_are_rejected_about_one_time_in_twenty(write):
    generator, model = random.Random(0), agreement_model(0)
    trees = (write("trees", made_up_trees(40, generator)) for _ in range(60))
    tests = [ablate(model, arcs=each) for each in trees]
    assert 1 <= sum(each.p_value < 0.05 for each in tests) <= 7
    assert 20 <= sum(each.p_value < 0.5 for each in tests) <= 40
    parts = [[*each.relations.values(), *each.lengths.values()] for each in tests]
    assert min(map(len, parts)) >= 2
    assert sum(any(each.significant for each in own) for own in parts) <= 7


def test_the_command_prints_the_numbers_and_draws_them(tmp_path, write):
    too_long = conllu([[("p", "NOUN", head, "x") for head in range(20)]])
    trees = write("trees", f"# skipped\n\n{too_long}\n{agreement_trees(40)}")
    line = ["ablate", "--model", save(agreement_model(0), tmp_path / "toy"), "--arcs", trees]
    line += ["--limit", 33, "--threads", 1]
    found = json.loads(command(*line, "--json", "-o", tmp_path / "cuts.png").stdout)
    assert (found["sentences"], found["skipped"], found["matched_by_tags"]) == (31, 2, True)
    assert found["difference"] == found["masked"] - found["matched"] != 0
    expected = ablate(agreement_model(0), arcs=trees, limit=33)
    for key in "intact", "masked", "matched", "interval", "p_value":
        assert found[key] == pytest.approx(getattr(expected, key), abs=1e-6)
    # No length is in 30 sentences but that of `idle`.
    assert ({*found["relations"]}, {*found["lengths"]}) == ({"subject", "idle"}, {"4"})
    assert (tmp_path / "cuts.png").read_bytes().startswith(b"\x89PNG")
    with style():
        assert "all cut arcs (62)" in assert_legible("cuts", cuts_figure("toy", expected))
    assert f"arcs cut      {found['masked']:.3f}" in str(expected)
    assert ablate(agreement_model(0), arcs=trees, limit=33, seed=2).matched != expected.matched


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"heads": "L1H1"}, "takes no heads"),
        ({"text": "tree"}, "no `text`"),
        ({"mask": "uniform"}, "no `mask`"),
        ({"arcs": "phrases"}, "phrases: tree 1 has phrases but no arcs"),
        ({"arcs": "chain"}, "chain: has no arc to cut"),
        ({"target": "chain"}, "tree has 1 sentences, but its translation chain has 9"),
        ({"model": TRANSLATOR}, "`arcs` and their `target`"),
        ({"output": "cuts.doc"}, "name a .png"),
        ({"output": "tree"}, "input"),
    ],
)
def test_bad_input_is_refused(changes, message, tree, write, monkeypatch):
    monkeypatch.chdir(tree.parent)
    write("phrases", "(S (NP a b) c)")
    write("chain", "".join(f"{head + 1} p _ NOUN _ _ {head} x _ _\n" for head in range(9)))
    with pytest.raises(BalustradeError, match=message):
        ablate(**{"model": agreement_model(0), "arcs": "tree"} | changes)


@pytest.mark.parametrize("family", ["lfm2", "qwen3_5"])
def test_a_model_that_mixes_positions_without_attention_cannot_be_cut(family, tree):
    with pytest.raises(BalustradeError, match="also mixes positions by other means"):
        ablate(language_model(family), arcs=tree)
