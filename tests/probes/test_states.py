"""Probes on hidden states and embeddings, and the relations that probes on arcs give."""

import json
from dataclasses import replace

import numpy as np
import pytest

import balustrade
from balustrade import BalustradeError
from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.attention.source import Attended
from balustrade.induction.protocols import DEPENDENCY, STANDARD
from balustrade.probes.states import OUTPUTS, pair_loss
from helpers.commands import command
from helpers.damage import REFUSED, outcomes
from helpers.examples import toy_sentences
from helpers.paths import STORED
from helpers.planted import planted
from helpers.tiny_models import build

PROTOCOLS = ["standard", "dependency"]
PLACES, RELATIONS = 10, ["det", "nsubj", "nsubj:pass", "obj"]


def with_states(count, layer=None, name="planted"):
    """Random embeddings and states. One `layer` also holds the trees and their relations."""
    attention, trees = planted(count, name=name)
    labels, noise = np.random.default_rng(0), np.random.default_rng([*name.encode()])
    entries, labelled = [], []
    for index, tree in enumerate(trees):
        heads, size = tree.arcs.heads, len(tree.words)
        kinds = labels.integers(len(RELATIONS), size=size)
        states = noise.normal(size=(4, size, 5 * PLACES))
        if layer is not None:
            known = np.zeros((size, 5, PLACES))
            for word, head in enumerate(heads):
                known[word, 0, word] = known[word, 1, head] = known[word, 2, kinds[word]] = 1
            for first, last, _ in tree.spans:
                known[first, 3, last] = known[last, 4, first] = 1
            states[layer] = known.reshape(size, -1) + 0.05 * states[layer]
        read = attention.sentence(index), attention.stored(index), states.astype(np.float16)
        entries.append(Attended(*read))
        relations = [RELATIONS[k] if head else "root" for k, head in zip(kinds, heads, strict=True)]
        labelled.append(replace(tree, arcs=replace(tree.arcs, relations=relations)))
    return AttentionInMemory(entries, attention.origin), labelled


@pytest.mark.parametrize("protocol", [STANDARD, DEPENDENCY])
def test_the_gradient_is_the_losss_slope(protocol):
    generator = np.random.default_rng(0)
    outputs = 0.2 * generator.normal(size=(5, OUTPUTS))
    allowed = np.ones(15, bool)
    allowed[[6, 9, 12]] = False
    target = np.array([2, 0, 5, 5, 2]) if protocol.arcs else allowed
    _, gradient = pair_loss(outputs, target, protocol)
    for step in 1e-5 * generator.normal(size=(5, *outputs.shape)):
        up, down = (pair_loss(outputs + each, target, protocol)[0] for each in (step, -step))
        assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=1e-4)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_probe_finds_the_layer_that_holds_the_trees_and_its_file_reads_it(protocol, tmp_path):
    source, trees = with_states(140, layer=2)
    path, dump = tmp_path / "probe.json", tmp_path / "dump.h5"
    fitted = balustrade.fit(source, trees, path, on="states", first=100, protocol=protocol)
    assert (fitted.summary()["layer"], fitted.heads) == (2, [])
    assert fitted.heldout.value() > 0.9
    assert "|on:states|layer:2|" in fitted.heldout.signature
    source.save(dump, hardened=True)
    assert balustrade.evaluate(dump, trees, parser=path).summary() == fitted.heldout.summary()


@pytest.mark.parametrize("on", ["states", "embeddings"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_random_vectors_stay_at_the_baseline(protocol, on):
    source, trees = with_states(250, layer=1 if on == "embeddings" else 0)
    scores = balustrade.fit(source, trees, on=on, first=50, protocol=protocol).heldout
    assert abs(scores.versus["difference"]) < 0.05
    assert scores.versus["interval"][0] < 0


def test_the_scored_sentences_change_neither_the_layer_nor_the_weights():
    (noise, trees), (known, _) = with_states(60), with_states(60, layer=3)

    def probe(rest):
        sources = [noise] * 15 + [rest] * 45
        read = [(s.sentence(i), s.stored(i), s.states(i)) for i, s in enumerate(sources)]
        return balustrade.fit(AttentionInMemory(read, {}), trees, on="states", first=15).parser

    np.testing.assert_array_equal(probe(noise).weights, probe(known).weights)


def test_relations_are_read_from_the_embeddings_and_written_with_the_trees():
    source, trees = with_states(140, layer=0)
    fitted = balustrade.fit(source, trees, on="embeddings", first=100)
    assert 0.9 < fitted.heldout.las <= fitted.heldout.uas
    written = list(balustrade.extract(source, parser=fitted))[100:]
    assert {relation for tree in written for relation in tree.relations} == {"root", *RELATIONS}
    assert balustrade.evaluate(None, trees[100:], trees=written, protocol="dependency").las == (
        fitted.heldout.las
    )


@pytest.mark.parametrize("options", [{}, {"control": "mirrored"}, {"heads": "L2"}])
def test_relations_are_read_from_the_attention(options, tmp_path):
    attention, trees = planted(100)
    for index, tree in enumerate(trees):  # the relation shows in a word's attention to itself
        for word, head in enumerate(tree.arcs.heads):
            marked = (index + word) % 2
            tree.arcs.relations[word] = ["obj", "nsubj"][marked] if head else "root"
            row = attention.stored(index)[1, 0, word]
            row[:] = np.eye(len(row))[word if marked else word - 1]
    fitted = balustrade.fit(attention, trees, tmp_path / "p.json", first=50, **options).heldout
    assert fitted.las == fitted.uas > 0.9
    assert balustrade.evaluate(attention, trees, parser=tmp_path / "p.json").las == fitted.las


def test_there_is_no_las_unless_both_sides_have_relations():
    attention, trees = planted(12)
    bare = [replace(t, arcs=replace(t.arcs, relations=["_"] * len(t.words))) for t in trees]
    labelled = balustrade.fit(attention, trees, first=6)
    assert "las" in labelled.heldout.summary()
    for scores in (
        balustrade.fit(attention, bare, first=6).heldout,
        balustrade.evaluate(attention, bare, parser=labelled),
        balustrade.evaluate(attention, trees, protocol="dependency"),
        balustrade.evaluate(None, trees, trees=bare, protocol="dependency"),
    ):
        assert "las" not in scores.summary()
        with pytest.raises(BalustradeError, match="gives no relations"):
            _ = scores.las


def test_compare_finds_the_layer_in_which_the_states_differ(tmp_path):
    (a, trees), (b, _) = with_states(120, layer=2, name="a"), with_states(120, name="b")
    found = balustrade.compare(a, b, trees, tmp_path, on="states", first=40)
    assert found.interval[0] > 0.3
    assert [each.name for each in found.by_layer if each.significant] == ["L2"]
    assert found.a.las > found.b.las
    same = balustrade.compare(a, b, trees, on="embeddings", first=40)
    assert same.interval[0] < 0 < same.interval[1]
    assert same.by_layer == []


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A folder with a tiny model, a treebank, and a dump with states."""
    folder = tmp_path_factory.mktemp("toy")
    build("bert", folder / "bert")
    (folder / "trees.mrg").write_text("\n".join(trees[0] for _, trees in toy_sentences(12, 0)))
    line = "attend --model bert --reference trees.mrg --states -o dump.h5"
    assert command(*line.split(), cwd=folder).returncode == 0
    return folder


@pytest.mark.parametrize(("on", "layers"), [("states", (1, 2)), ("embeddings", (0,))])
def test_parse_gives_the_trees_that_a_dump_would(toy, on, layers):
    line = f"fit dump.h5 --reference trees.mrg --first 6 --on {on} --repeats 2 -o p.json --json"
    summary = json.loads(command(*line.split(), cwd=toy).stdout)
    assert (summary["on"], summary["layer"] in layers) == (on, True)
    lines = [texts[0] for texts, _ in toy_sentences(12, 0)]
    *trees, word, empty = balustrade.parse(toy / "p.json", sentences=[*lines, "dog", ""])
    assert trees == list(balustrade.extract(toy / "dump.h5", parser=toy / "p.json"))
    assert (word.tokens, empty.tokens) == (["dog"], [])


@pytest.mark.parametrize("on", ["states", "embeddings"])
def test_a_dump_without_states_is_told_the_option(on):
    (source, trees), (plain, _) = with_states(6), planted(6)
    fitted = balustrade.fit(source, trees, on=on)
    for use in (
        lambda: balustrade.fit(plain, trees, on=on),
        lambda: balustrade.evaluate(plain, trees, parser=fitted),
        lambda: balustrade.compare(source, plain, trees, on=on),
    ):
        with pytest.raises(BalustradeError, match=f"has no {on}.*--states"):
            use()


def test_what_only_attention_has_is_refused():
    (source, trees), (other, _) = with_states(6), with_states(6, name="other")
    fitted = balustrade.fit(source, trees, on="states")
    for message, use in {
        "choose from: attention, states": lambda: balustrade.fit(source, trees, on="state"),
        "`heads` is for": lambda: balustrade.fit(source, trees, on="states", heads="L1"),
        "`control` is for": lambda: balustrade.fit(source, trees, on="states", control="random"),
        "needs a reference": lambda: balustrade.fit(source, on="states"),
        "no pool": lambda: balustrade.fit([source, other], trees, on="states"),
        "only probes read": lambda: balustrade.compare(source, trees, trees, on="states"),
        "explorer shows attention": lambda: balustrade.explore(source, parser=fitted),
    }.items():
        with pytest.raises(BalustradeError, match=message):
            use()


def test_a_damaged_probe_is_refused_or_gives_a_tree(tmp_path):
    def read(path):
        return len(next(balustrade.extract(STORED / "dump-4.h5", parser=path, threads=1)).heads)

    content = (STORED / "parser-4-states.json").read_bytes()
    assert REFUSED in (found := outcomes(content, read, tmp_path / "p.json"))
    assert set(found) <= {REFUSED, 4}


def test_damaged_states_are_refused(tmp_path):
    with balustrade.open_dump(STORED / "dump-4.h5") as dump:
        states = dump.states(0).tobytes()
    damaged = (STORED / "dump-4.h5").read_bytes().replace(states, bytes(len(states)))
    (tmp_path / "d.h5").write_bytes(damaged)
    with pytest.raises(BalustradeError, match="sentence 1: is damaged"):
        list(balustrade.extract(tmp_path / "d.h5", parser=STORED / "parser-4-states.json"))
