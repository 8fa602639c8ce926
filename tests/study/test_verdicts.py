"""Fakes never pass, and a network that needs its context does."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
import torch
import transformers as hf

from balustrade import attend
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.induction.methods import BALUSTERS
from balustrade.induction.protocols import STANDARD
from balustrade.reporting.answers import answer_figures, constructions_table, verdicts_table
from balustrade.reporting.wording import evidence
from balustrade.scoring.bootstrap import Difference
from balustrade.study.answers import answers, findings
from balustrade.study.leads import Leads, Rival
from balustrade.study.rivals import RIVALS
from balustrade.study.verdicts import verdict_of
from balustrade.treebanks.reference import Reference
from helpers.planted import in_memory
from helpers.studies import CONTEXT_FREE, MAIN, TWIN, measure_all, study_of, verdict_on

STEPS = 150
WORDS = ["fish", "duck", "bear"]
VOCABULARY = {word: number for number, word in enumerate(["?", *WORDS])}


@pytest.mark.parametrize(
    ("others", "twin", "embeddings", "sentences", "phrases", "arcs"),
    [
        (0.021, 0.051, 0.051, 30, "beyond-words", "beyond-words"),
        (0.021, 0.05, 0.5, 30, "present", "present"),
        (0.021, 0.5, 0.05, 30, "present", "present"),
        (0.5, -0.1, 0.5, 30, "present", "present"),
        (0.5, 0.5, None, 30, "beyond-words", "beyond-words"),
        (0.5, None, 0.5, 30, "beyond-words", "present"),
        (0.5, None, None, 30, "present", "present"),
        (0.02, 0.5, 0.5, 30, "trace", "trace"),
        (0.0, 0.5, 0.5, 30, "none", "none"),
        (0.5, 0.5, 0.5, 29, "unknown", "unknown"),
    ],
)
def test_the_verdict_goes_by_the_lower_end_of_each_lead(
    others, twin, embeddings, sentences, phrases, arcs
):
    lows = {"baseline": 0.5, "distance": others, "context-free": twin, "embeddings": embeddings}
    rivals = {
        name: Rival(name, 0.1, Difference(0.6, low, 0.7, 0.001))
        for name, low in lows.items()
        if low is not None
    }
    leads = Leads(rivals, 1, sentences)
    assert (verdict_of(leads, arcs=False), verdict_of(leads, arcs=True)) == (phrases, arcs)


def toy_tree(generator):
    """A word starts a phrase if the third word before it is `duck`. Alone, it could be either."""
    words = generator.choice(WORDS, generator.integers(12, 15)).tolist()
    starts = [place for place in range(3, len(words)) if words[place - 3] == "duck"]
    spans = []
    for first, end in pairwise([0, *starts, len(words)]):
        spans += [(inner, end - 1, "X") for inner in range(first, end - 1)]
        spans += [(0, end - 1, "S")] if first else []
    return Reference.of(words, spans)


def toy_trees(count, seed):
    generator = np.random.default_rng(seed)
    return [toy_tree(generator) for _ in range(count)]


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("fake", ["random", "distance"])
def test_attention_that_ignores_the_sentence_gets_none_or_a_trace(tmp_path, fake, seed):
    trees, generator = toy_trees(70, seed), np.random.default_rng(seed)

    def noise():
        logits = [generator.normal(size=(2, 3, len(t.words), len(t.words))) for t in trees]
        return in_memory([tree.words for tree in trees], logits)

    habits = 3 * generator.normal(size=(2, 3, 99))
    steps = (np.subtract.outer(*[np.arange(len(tree.words))] * 2) for tree in trees)
    by_distance = in_memory([tree.words for tree in trees], [habits[..., each] for each in steps])
    model = by_distance if fake == "distance" else noise()
    assert verdict_on(model, noise(), noise(), trees, tmp_path)["verdict"] in ("none", "trace")


def trained(layers):
    """A tiny encoder, whose last layer is taught to attend within each word's phrase."""
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_heads": 4, "dropout_rate": 0}
    config = hf.T5Config(vocab_size=len(VOCABULARY), num_layers=layers, **sizes)
    config._attn_implementation = "eager"
    model, batches = hf.T5EncoderModel(config), {}
    for tree in toy_trees(600, seed=9):
        together = torch.eye(len(tree.words))
        for first, last, label in tree.spans:
            together[first : last + 1, first : last + 1] += label == "X"
        ids = torch.tensor([VOCABULARY[word] for word in tree.words])
        batches.setdefault(len(ids), []).append((ids, together > 0))
    # The weights of distances must grow large, so they get larger steps.
    rates = (
        (each, 0.3 if "relative" in name else 0.003) for name, each in model.named_parameters()
    )
    optimiser = torch.optim.Adam({"params": each, "lr": rate} for each, rate in rates)
    generator = np.random.default_rng(0)
    for step in range(STEPS):
        examples = batches[12 + step % 3]
        drawn = [examples[i] for i in generator.integers(len(examples), size=16)]
        ids, together = map(torch.stack, zip(*drawn, strict=True))
        attention = model(ids, output_attentions=True).attentions[-1].mean(1)
        wanted = together / together.sum(-1, keepdim=True)
        optimiser.zero_grad()
        (-(wanted * (attention + 1e-9).log()).sum(-1).mean()).backward()
        optimiser.step()
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(VOCABULARY, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    return model, hf.PreTrainedTokenizerFast(tokenizer_object=words, unk_token="?")


@cache
def dumps_of(layers):
    """The trees, and the dumps of a network, of its untrained twin and of its context-free one."""
    model, trees = trained(layers), toy_trees(80, seed=1)
    twins = {"states": True}, {"untrained": 1}, {"context_free": True}
    return trees, [attend(model, reference=trees, **each) for each in twins]


def verdict_of_network(layers, folder):
    trees, dumps = dumps_of(layers)
    return verdict_on(*dumps, trees, folder, 40)


@pytest.mark.long
def test_a_network_that_needs_context_to_know_its_words_is_beyond_words(tmp_path):
    found = verdict_of_network(2, tmp_path)
    assert (found["verdict"], found["fitted_on"], found["sentences"]) == ("beyond-words", 40, 40)
    assert found["rivals"]["embeddings"] < found["score"] - 0.05
    states = found["states"]
    assert states["score"] > found["rivals"]["embeddings"] + 0.05
    assert states["difference"] == pytest.approx(states["score"] - found["score"])
    assert states["interval"][0] < states["difference"] < states["interval"][1]


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """The rows of the network of two layers, and of its twins."""
    trees, dumps = dumps_of(2)
    systems = zip([MAIN, TWIN, CONTEXT_FREE], dumps, strict=True)
    studies = [study_of(system, attention, trees) for system, attention in systems]
    return measure_all(studies, tmp_path_factory.mktemp("parsers"), [STANDARD], 40, [BALUSTERS])


def test_every_rival_in_the_list_reaches_the_json_the_table_and_the_figure(measured):
    scores, rows = measured
    (found,) = findings(scores, rows.parsers, rows.probes)
    table, figures = verdicts_table(scores, rows.parsers), [*answer_figures([found])]
    bars = [each.get_text() for each in figures[0][1].axes[0].get_yticklabels()]
    for name, kind in RIVALS.items():
        score = 100 * found.answer.summary()["rivals"][name]
        assert table.frame[name.replace("-", "_")][0] == score
        assert table.cells[name][0] == f"{score:.1f}"
        assert kind.label in bars
    assert "hidden states" in [each.get_text() for each in figures[1][1].legends[0].texts]
    states = table.frame.iloc[0]
    sentence = f"hidden states of layer {states.states_layer} scores {states.states:.1f}, which is"
    assert sentence in " ".join(evidence(found.seeds))


def test_where_the_embeddings_are_the_strongest_rival_the_lead_is_over_them(measured):
    scores, rows = measured
    own = answers(scores, rows.parsers)[0].probe.row
    score, close = replace(own.score, value=own.score.value - 0.01), np.add(own.resampled, -0.01)
    parsers = [
        replace(row, score=score, resampled=close) if row.control == "embeddings" else row
        for row in rows.parsers
    ]
    summary = answers(scores, parsers)[0].summary()
    assert (summary["verdict"], summary["rival"]) == ("present", "embeddings")
    assert summary["margin"] == pytest.approx(0.01)
    assert {*constructions_table(parsers, rows.probes).frame["rival"]} == {"embeddings"}


def test_attention_shuffled_among_sentences_of_one_length_is_never_beyond_words(tmp_path):
    trees, (own, *twins) = dumps_of(2)
    by_length, entries = {}, []
    for index, tree in enumerate(trees):
        by_length.setdefault(len(tree.words), []).append(index)
    for index, tree in enumerate(trees):
        alike = by_length[len(tree.words)]
        other = alike[alike.index(index) - 1]
        entries.append((own.sentence(index), own.attention(other), own.states(index)))
    shuffled = AttentionInMemory(entries, {"name": "shuffled"})
    found = verdict_on(shuffled, *twins, trees, tmp_path, 40)
    assert found["verdict"] == "none"
    assert found["states"]["difference"] > 0.05  # the verdict stays that of the attention


@pytest.mark.long
def test_a_network_of_one_layer_is_its_own_twin_and_so_never_beyond_words(tmp_path):
    found = verdict_of_network(1, tmp_path)
    assert found["rivals"]["context-free"] == found["score"]
    assert found["verdict"] != "beyond-words"
