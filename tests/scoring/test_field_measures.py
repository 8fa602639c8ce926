"""UAS and LAS against the CoNLL 2018 scorer, and UUAS against Hewitt and Manning's definition."""

import gzip
import io
from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from udtools import udeval

import balustrade
from balustrade.attention.dump import Dump
from balustrade.induction.leaf_attention import SentenceAttention
from balustrade.induction.protocols import DEPENDENCY
from balustrade.probes.arcs import ArcFeatures
from balustrade.probes.parser import FittedOn
from helpers.commands import command
from helpers.examples import random_attention
from helpers.tiny_models import build

OWN = """\
# sent_id = market-7
# text = ``Il va au marché, 5\\/7 $''
1\t``\t_\tPUNCT\t``\t_\t3\tpunct\t_\tSpaceAfter=No
2\tIl\t_\tPRON\t_\t_\t3\tnsubj\t_\t_
3\tva\t_\tVERB\t_\t_\t0\troot\t_\t_
4-5\tau\t_\t_\t_\t_\t_\t_\t_\t_
4\tà\t_\tADP\t_\t_\t6\tcase\t_\t_
5\tle\t_\tDET\t_\t_\t6\tdet\t_\t_
6\tmarché\t_\tNOUN\t_\t_\t3\tobl\t_\tSpaceAfter=No
7\t,\t_\tPUNCT\t,\t_\t9\tpunct\t_\t_
8\t5\\/7\t_\tNUM\t_\t_\t9\tnummod\t_\t_
9\t$\t_\tSYM\t$\t_\t3\tobl\t_\tSpaceAfter=No
10\t''\t_\tPUNCT\t''\t_\t3\tpunct\t_\t_

"""


def random_dump(reference, path):
    sentences = [tree.words for tree in balustrade.read_trees(reference)]
    generator = np.random.default_rng(0)
    arrays = [random_attention(generator, 2, len(words), "soft")[None] for words in sentences]
    balustrade.import_arrays(arrays, sentences, path, subwords="authors")
    return path


def official(gold, written, measure="UAS"):
    files = (udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold, written))
    return udeval.evaluate(*files)[measure].f1


def verbatim(text):
    """The comments, and each row's id, form and spacing."""
    lines = [line for line in text.split("\n") if line.startswith(("# sent_id", "# text ="))]
    rows = [line.split("\t") for line in text.split("\n") if line[:1].isdecimal()]
    return lines, [(*row[:2], "SpaceAfter=No" in row[9]) for row in rows]


def check_with_the_official_scorer(text, write, tmp_path):
    gold = write("gold.conllu", text)
    dump = random_dump(gold, tmp_path / "dump.h5")
    written = command("extract", dump, "--protocol", "dependency", "--reference", gold).stdout
    assert verbatim(written) == verbatim(text)
    ours = balustrade.evaluate(dump, gold, protocol="dependency").uas
    assert 0 < official(text, written) == pytest.approx(ours, abs=1e-12)


def test_the_official_scorer_takes_what_extract_writes_and_gives_our_uas(write, tmp_path):
    check_with_the_official_scorer(OWN * 4, write, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("language", ["de", "fr"])
def test_it_does_so_on_a_real_treebank(real_data, write, tmp_path, language):
    text = gzip.decompress((real_data / f"pud/{language}.conllu.gz").read_bytes()).decode()
    check_with_the_official_scorer(text, write, tmp_path)


def test_parse_keeps_the_forms_too(write, tmp_path):
    gold = write("gold.conllu", OWN * 2)
    attention = balustrade.attend(build("bert", tmp_path / "bert"), reference=gold)
    fitted = balustrade.fit(attention, gold, protocol="dependency", first=1)
    written = "".join(f"{tree.to_conllu()}\n" for tree in balustrade.parse(fitted, reference=gold))
    assert verbatim(written) == verbatim(OWN * 2)
    assert official(OWN * 2, written) == balustrade.evaluate(attention, gold, parser=fitted).uas


@pytest.mark.parametrize("on", ["attention", "states", "embeddings"])
def test_the_official_scorer_gives_our_las_for_what_parse_writes(on, write, tmp_path):
    model, seen = build("bert", tmp_path / "bert"), write("seen.conllu", OWN * 3)
    fitted = balustrade.fit(balustrade.attend(model, reference=seen, states=True), seen, on=on)
    # A subtype does not count, and another relation does.
    text = OWN.replace("nsubj", "nsubj:pass").replace("\tobl", "\tobj").replace("Il", "On")
    gold = write("gold.conllu", text)
    written = "".join(f"{tree.to_conllu()}\n" for tree in balustrade.parse(fitted, reference=gold))
    dump = balustrade.attend(model, reference=gold, states=True)
    ours = balustrade.evaluate(dump, gold, parser=fitted)
    assert 0 < official(text, written, "LAS") == pytest.approx(ours.las, abs=1e-12)
    given = balustrade.evaluate(None, gold, trees=write("w.conllu", written), protocol="dependency")
    assert given.las == ours.las < ours.uas


def test_with_a_reference_extract_has_the_leaves_that_evaluate_scores(write, tmp_path):
    tree = "(S (NP ($ $) (CD 5)) (VP (VBZ is) (NP (CD 9) (NN %) (CC &) (JJR more))) (. .))\n"
    gold = write("gold.mrg", tree * 5)
    dump = random_dump(gold, tmp_path / "dump.h5")
    trees = list(balustrade.extract(dump, protocol="standard", reference=gold))
    assert trees[0].tokens == ["5", "is", "9", "%", "&", "more"]
    direct = balustrade.evaluate(dump, gold, protocol="standard")
    assert balustrade.evaluate(None, gold, trees=trees).f1 == direct.f1
    with pytest.raises(balustrade.BalustradeError, match=r"5 sentences, but .* has 4 trees"):
        list(balustrade.extract(dump, reference=write("fewer.mrg", tree * 4)))


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Random trees of five words, with two marks among them."""
    folder, generator, rows = tmp_path_factory.mktemp("marked"), np.random.default_rng(1), []
    for _ in range(12):
        order, lines = (1 + generator.permutation(7)).tolist(), {}
        for place, word in enumerate(order):
            head = order[generator.integers(min(place, 5))] if place else 0
            form, tags = ("$", "SYM\t$") if place < 5 else (",", "PUNCT\t,")
            lines[word] = f"{word}\t{form}\t_\t{tags}\t_\t{head}\tdep\t_\t_\n"
        rows.append("".join(lines[word] for word in sorted(lines)))
    (folder / "gold.conllu").write_text("\n".join(rows))
    return random_dump(folder / "gold.conllu", folder / "dump.h5"), folder / "gold.conllu"


def plain_uuas(gold, edges_of):
    """`edges_of` gets a sentence's index and its words without punctuation."""
    right = total = 0
    for index, tree in enumerate(balustrade.read_trees(gold)):
        words = [word for word, tag in enumerate(tree.arcs.tags) if tag != "PUNCT"]
        arcs = {frozenset((word, tree.arcs.heads[word] - 1)) for word in words}
        right += len(arcs & {*map(frozenset, edges_of(index, words))})
        total += len(words) - 1
    return right / total


def kruskal(words, weight):
    group = {word: word for word in words}
    for a, b in sorted(combinations(words, 2), key=weight, reverse=True):
        if group[a] != group[b]:
            group = {word: group[a] if own == group[b] else own for word, own in group.items()}
            yield a, b


@pytest.mark.parametrize("control", [None, "mirrored"])
def test_uuas_takes_punctuation_out_before_it_builds_the_tree(marked, control):
    with Dump(marked[0]) as dump:
        both = [dump.matrices(i).sum(axis=0) for i in range(len(dump))]
    plain = plain_uuas(marked[1], lambda i, words: kruskal(words, (both[i] + both[i].T).item))
    assert balustrade.evaluate(*marked, protocol="dependency", control=control).uuas == plain
    if not control:
        chosen = balustrade.select(*marked, protocol="dependency", first=12)
        assert chosen.curve[-1][1] == pytest.approx(plain)


def test_a_baseline_chains_the_words_without_punctuation(marked):
    plain = plain_uuas(marked[1], lambda _, words: pairwise(words))
    assert balustrade.evaluate(*marked, protocol="dependency", baseline="next").uuas == plain


def test_given_trees_keep_their_arcs(marked):
    trees = list(balustrade.extract(marked[0], protocol="dependency"))

    def edges(index, words):
        return [(word, trees[index].heads[word] - 1) for word in words if trees[index].heads[word]]

    given = balustrade.evaluate(None, marked[1], trees=trees, protocol="dependency").uuas
    assert given == plain_uuas(marked[1], edges)
    assert given < balustrade.evaluate(*marked, protocol="dependency").uuas


def is_tree(heads):
    """A root is its own head."""
    tops = set()
    for word in heads:
        for _ in heads:
            word = heads[word]
        tops.add(word)
    return len(tops) == 1


@pytest.mark.parametrize(("control", "heads"), [(None, None), ("mirrored", None), (None, "L1H2")])
def test_a_probes_tree_is_built_again_too(marked, control, heads):
    probe = balustrade.fit(*marked, protocol="dependency", first=6, control=control, heads=heads)

    def edges(index, words):
        with Dump(marked[0]) as dump:
            sentence = SentenceAttention(dump, index, DEPENDENCY.leaves(dump.sentence(index)))
            attention = sentence.between_leaves(control)
            scores = ArcFeatures(attention).log_probabilities(probe.parser.weights)
        if control:
            scores = scores[::-1, ::-1]
        choices = sorted(product(words, repeat=5), key=lambda heads: -scores[words, heads].sum())
        return next(filter(is_tree, (dict(zip(words, c, strict=True)) for c in choices))).items()

    probe = replace(probe, parser=replace(probe.parser, fitted_on=FittedOn("others", 6)))
    assert balustrade.evaluate(*marked, parser=probe).uuas == plain_uuas(marked[1], edges)
