"""`ablate`, against plain loops and on a model whose working is known."""

import functools
import json
from copy import deepcopy

import pytest
import sacrebleu
import torch
import transformers as hf
from torch.nn import functional
from typer.testing import CliRunner

import balustrade
from balustrade import BalustradeError, attend, fit, select
from balustrade.cli import app
from balustrade.corpus.tokenise import tokenise
from balustrade.nmt.translator import Translator
from helpers import tiny_models
from helpers.examples import toy_sentences
from helpers.language_models import (
    CAUSAL,
    MASKED,
    TRANSLATORS,
    echo_model,
    echo_pairs,
    language_model,
    save,
)
from helpers.paths import STORED

# More threads only slow these tiny models down.
ablate = functools.partial(balustrade.ablate, threads=1)

TOY = toy_sentences(8, seed=1)
ENGLISH, GERMAN = ([texts[side] for texts, _ in TOY] for side in (0, 1))
PAIRS = [(good, " ".join(good.split()[::-1])) for good in ENGLISH]
TRANSLATOR = STORED / "translator-1-trained"


def blimp(pairs, **more):
    lines = ({"sentence_good": good, "sentence_bad": bad, **more} for good, bad in pairs)
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def plain_losses(family, model, tokeniser, text):
    """Return the loss of each subword, from a pass of its own."""
    ids, losses = tokeniser(text)["input_ids"], []
    if family in MASKED:
        for place in range(1, len(ids) - 1):
            hidden = [*ids[:place], tokeniser.mask_token_id, *ids[place + 1 :]]
            losses.append(
                -model(torch.tensor([hidden])).logits[0, place].log_softmax(0)[ids[place]]
            )
    else:
        ids = ids if family == "llama" else [tokeniser.bos_token_id, *ids]
        for place in range(1, len(ids)):
            losses.append(
                -model(torch.tensor([ids[:place]])).logits[0, -1].log_softmax(0)[ids[place]]
            )
    return torch.stack(losses)


@pytest.mark.parametrize("family", [*MASKED, *CAUSAL])
def test_loss_and_accuracy_are_those_of_a_plain_loop(family, write, monkeypatch):
    monkeypatch.setattr("balustrade.interventions.families.BATCH_POSITIONS", 100)
    loaded, pairs = language_model(family), PAIRS[:4]
    found = ablate(loaded, heads="L1H1", pairs=write("pairs.jsonl", blimp(pairs)), random_sets=0)
    good, bad = ([plain_losses(family, *loaded, pair[side]) for pair in pairs] for side in (0, 1))
    right = [bool(one.sum() < other.sum()) for one, other in zip(good, bad, strict=True)]
    assert (found.measure, found.intact, found.p_value) == ("accuracy", sum(right) / 4, None)
    assert found.effects["loss"].intact == pytest.approx(torch.cat(good).mean().item(), abs=1e-5)


@pytest.mark.parametrize("mask", ["zero", "uniform"])
def test_the_one_head_that_does_the_task_is_singled_out(mask, write):
    toy, pairs = echo_model(), write("pairs.jsonl", echo_pairs(40))
    found = ablate(toy, heads="L1H3", pairs=pairs, mask=mask)
    assert sorted(found.random_heads) == [[f"L1H{i}"] for i in (1, 2, 4, 5, 6)]
    assert (found.intact, found.diagonal, found.diagonal_heads) == (1, 1, ["L2H2"])
    assert (found.random, found.p_value) == ([1] * 5, 1 / 6)
    low, high = found.effects["accuracy"].interval
    assert low < found.masked - 1 < high < -0.2


def test_the_other_heads_are_not_singled_out(write):
    toy, pairs = echo_model(), write("pairs.jsonl", echo_pairs(40))
    for head in "L1H1", "L1H4", "L2H2", "L2H3":
        found = ablate(toy, heads=head, pairs=pairs)
        assert (found.masked, found.p_value) == (1, 1)


def test_a_translators_loss_and_diagonal_are_those_of_its_parts(write):
    translator = Translator.load(TRANSLATOR)
    model, losses = translator.model.requires_grad_(False), []
    for texts in zip(ENGLISH, GERMAN, strict=True):
        words = map(tokenise, texts, ("en", "de"))
        source, target = (torch.tensor([translator.subwords.encode(w.split())]) for w in words)
        logits = model.logits(model(source, target))
        losses.append(functional.cross_entropy(logits[0], target[0], reduction="none"))
    files = {"text": write("en", "\n".join(ENGLISH)), "target": write("de", "\n".join(GERMAN))}
    found = ablate(TRANSLATOR, heads="L1H1", **files)
    assert found.intact == pytest.approx(torch.cat(losses).mean().item(), abs=1e-5)
    other = ablate(TRANSLATOR, heads="L1H2", **files)
    assert found.random == [other.masked] != [found.masked]
    attention = attend(TRANSLATOR, text=files["text"], tokenise="en")
    diagonals = sum(attention.matrices(i).trace(axis1=1, axis2=2) for i in range(len(ENGLISH)))
    assert found.diagonal_heads == [f"L1H{diagonals.argmax() + 1}"]


@pytest.mark.parametrize("tokenised", [False, True])
def test_bleu_is_sacrebleus_on_detokenised_text(tokenised, write, monkeypatch):
    # The stored translator writes no words, so its translations are given here.
    subwords, own = Translator.load(TRANSLATOR).subwords, [*GERMAN[:4], *ENGLISH[4:]]
    ids = [subwords.encode(tokenise(line, "de").split())[:-1] for line in own]
    monkeypatch.setattr("balustrade.interventions.tasks.translate", lambda *_: ids)
    targets = [tokenise(line, "de") if tokenised else line for line in GERMAN]
    files = {"text": write("en", "\n".join(ENGLISH)), "target": write("de", "\n".join(targets))}
    found = ablate(TRANSLATOR, heads="L1", tokenised=tokenised, **files)
    expected = sacrebleu.corpus_bleu(own, [GERMAN]).score / 100
    assert 0.2 < expected == pytest.approx(found.effects["bleu"].intact)
    assert (found.random, found.p_value) == ([], None)


@pytest.mark.parametrize("family", TRANSLATORS)
def test_a_pretrained_translators_loss_and_bleu_are_those_of_a_plain_loop(family, write):
    model, tokeniser = language_model(family)
    sources, targets, own, losses = ["the wolf", "the bird", "a wolf"], [], [], []
    for number, text in enumerate(sources):
        ids = tokeniser(f"x {text}", return_tensors="pt")["input_ids"]
        written = model.generate(ids, max_length=2 * ids.shape[1] + 10)
        own.append(tokeniser.decode(written[0], skip_special_tokens=True))
        targets.append(own[-1] + " der Wolf" * (number + 1))
        labels = tokeniser(targets[-1], return_tensors="pt")["input_ids"]
        losses += [model(ids, labels=labels).loss.item()] * labels.shape[1]
    files = {"text": write("en", "\n".join(sources)), "target": write("de", "\n".join(targets))}
    model.set_attn_implementation("sdpa")
    found = ablate((model, tokeniser), heads="L1H1", prefix="x", mask="uniform", **files)
    assert found.masked != found.intact == pytest.approx(sum(losses) / len(losses), abs=1e-5)
    expected = sacrebleu.corpus_bleu(own, [targets]).score / 100
    assert 0.1 < expected == pytest.approx(found.effects["bleu"].intact)


def test_a_limit_takes_pairs_from_each_paradigm_in_turn(write):
    right, wrong = ("a b a", "a b c"), ("a b c", "a b a")
    write("blimp/1.jsonl", blimp([right] * 5, UID="x") + "\n" + blimp([wrong] * 5, UID="y"))
    folder = write("blimp/2.jsonl", blimp([right])).parent
    for limit, accuracy in (1, 1), (3, 2 / 3), (5, 3 / 5), (None, 6 / 11):
        found = ablate(echo_model(), heads="L2", pairs=folder, limit=limit)
        assert found.intact == pytest.approx(accuracy)


def test_empty_and_long_lines_are_skipped_and_counted(write, caplog):
    text, toy = write("text", f"a b a\n\n{'a b ' * 5}\nc d c d c\n"), echo_model()
    found = ablate(toy, heads="L2", text=text).summary()
    assert (found["sentences"], found["skipped"], found["interval"]) == (2, 2, None)
    assert "skipped 2 lines" in caplog.text
    short = ablate(toy, heads="L2", text=text, max_length=4)
    assert short.intact == ablate(toy, heads="L2", text=text, limit=1).intact != found["intact"]


def test_a_loaded_model_is_left_as_it_was(write):
    model, tokeniser = language_model("bert")
    text = write("text", ENGLISH[0])
    expected = ablate((model, tokeniser), heads="L1H1", text=text, mask="uniform")
    model.train().set_attn_implementation("sdpa")
    assert ablate((model, tokeniser), heads="L1H1", text=text, mask="uniform") == expected
    assert (model.training, model.config._attn_implementation) == (True, "sdpa")


@pytest.mark.parametrize("family", ["distilbert", "gpt2"])
def test_a_saved_model_is_loaded_with_its_output_layer(family, tmp_path, write):
    model, tokeniser = language_model(family)
    options = {"heads": "L2H1", "text": write("text", "\n".join(ENGLISH)), "mask": "uniform"}
    expected = ablate((model, tokeniser), **options).masked
    folder = save([model], tmp_path / "model")
    options["tokeniser"] = save([tokeniser], tmp_path / "tokeniser")
    assert ablate(folder, **options).masked == pytest.approx(expected, abs=1e-6)
    narrow = ablate(folder, **options, precision="bfloat16").masked
    assert expected != narrow == pytest.approx(expected, abs=0.02)


def test_the_command_masks_the_heads_of_a_selection(tmp_path, write):
    loaded, trees = language_model("bert"), [trees[0] for _, trees in TOY]
    selection = select(attend(loaded, reference=trees), trees, first=5, max_heads=1)
    text = write("text", "\n".join(ENGLISH))
    command = ["ablate", "--model", save(loaded, tmp_path / "model"), "--text", text]
    command += ["--threads", 1]
    command += ["--selection", write("selection.json", json.dumps(selection.summary()))]
    printed = CliRunner().invoke(app, [*map(str, command), "--json"], catch_exceptions=False)
    found, expected = json.loads(printed.stdout), ablate(loaded, heads=selection.heads, text=text)
    assert (found["heads"], found["measure"]) == (selection.heads, "loss")
    for key in "intact", "masked", "diagonal", "random", "p_value":
        assert found[key] == found["loss"][key] == pytest.approx(getattr(expected, key), abs=1e-6)
    printed = CliRunner().invoke(app, [*map(str, command)], catch_exceptions=False)
    assert f"chosen heads   {found['masked'] - found['intact']:+.3f}" in printed.stdout
    assert f"p = {found['p_value']:.3f}" in printed.stdout


def test_a_parser_gives_the_heads_with_its_largest_weights(tmp_path, write):
    loaded, trees = language_model("bert"), [trees[0] for _, trees in TOY]
    path, text = tmp_path / "parser.json", write("text", ENGLISH[0])
    fit(attend(loaded, reference=trees), trees, path, first=5)
    stored = json.loads(path.read_text())
    stored["weights"] = {name: [0.1, -5, 3, 0.2] for name in stored["weights"]}
    path.write_text(json.dumps(stored))
    assert ablate(loaded, parser=path, top=2, text=text).heads == ["L1H2", "L2H1"]
    loaded[0].bert.encoder.layer[0].attention.self.query.bias += 1
    with pytest.raises(BalustradeError, match="the parser is for the model"):
        ablate(loaded, parser=path, text=text)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"heads": None}, "give the heads in one way"),
        ({"selection": "text"}, "give the heads in one way"),
        ({"heads": " , "}, "no head was named"),
        ({"heads": "L3H1"}, "unknown head 'L3H1'; gpt2 has L1H1 to L2H6"),
        ({"heads": None, "selection": "pairs"}, "pairs: is no selection"),
        ({"top": 3}, "`top` is a count of 1 or more, for a selection"),
        ({"heads": None, "parser": "text"}, "text: is no whole parser"),
        ({"text": None, "pairs": "absent"}, "absent: no such file or folder"),
        ({"text": None}, "give either"),
        ({"pairs": "pairs"}, "give either"),
        ({"text": None, "pairs": "pairs"}, "pairs, line 2: is no minimal pair"),
        ({"text": None, "pairs": "."}, "has no .jsonl, .csv or .tsv file"),
        ({"text": "empty"}, "empty: has no sentence"),
        ({"target": "text"}, "takes no `target`"),
        ({"prefix": "translate:"}, "no `prefix`"),
        ({"mask": "mean"}, "unknown mask 'mean'"),
        ({"random_sets": -1}, "give 0 or more"),
        ({"limit": 0}, "give 1 or more"),
        ({"precision": "bfloat16"}, "a loaded model has its"),
        ({"model": TRANSLATOR}, "give a `text` and its `target`"),
        (
            {"model": TRANSLATOR, "target": "two"},
            "text has 1 sentences, but its translation .* 2",
        ),
        ({"model": TRANSLATOR, "target": "text", "revision": "x"}, "takes no revision"),
        ({"model": STORED / "translator-1", "target": "text"}, "is untrained"),
    ],
)
def test_bad_input_is_refused(changes, message, write, monkeypatch):
    monkeypatch.chdir(write("text", "a b a").parent)
    write("empty", "\n")
    write("two", "a\nb\n")
    write("pairs", blimp([("a", "b")]) + '{"sentence_good": "a"}')
    with pytest.raises(BalustradeError, match=message):
        ablate(**{"model": echo_model(), "heads": "L1H1", "text": "text"} | changes)


def test_a_model_that_cannot_be_measured_is_refused(tmp_path, write):
    broken, tokeniser = language_model("gpt2")
    broken.lm_head.weight[5] = torch.nan
    classifier = hf.GPT2ForSequenceClassification(deepcopy(broken.config)), tokeniser
    bert, words = language_model("bert")
    both_ways = language_model("gemma3")
    both_ways[0].config.text_config.is_causal = False
    for model, message in [
        (save(classifier, tmp_path / "classifier"), "is a GPT2ForSequenceClassification"),
        (save((deepcopy(broken.base_model), tokeniser), tmp_path / "tied"), "is a GPT2Model"),
        ((hf.BertLMHeadModel(bert.config), words), "is a BertLMHeadModel"),
        (both_ways, "attends to later words too"),
        (tiny_models.build("bert", tmp_path / "bare"), "lacks weights, such as cls"),
        ((broken.base_model, tokeniser), "has no language-model head"),
        ((broken, tokeniser), "its loss is not a finite number"),
        (language_model("bart"), "give a `text` and its `target`"),
        (language_model("mbart"), "needs tags for its languages"),
        (language_model("albert"), "albert models cannot be masked"),
    ]:
        with pytest.raises(BalustradeError, match=message):
            ablate(model, heads="L1H1", text=write("text", "the wolf"))
