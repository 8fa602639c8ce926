"""Which arcs are cut, which pairs are their controls, and which cells a cut forbids."""

import random
from itertools import combinations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from balustrade.interventions.cuts import match_arcs, short_arcs
from balustrade.interventions.trials import forbidden_cells
from balustrade.treebanks.conll import read_conll
from helpers.agreement import conllu

CONTENT = ["NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "NNPS", "VBZ", "JJR", "RB", "CD"]


def tree_of(text):
    return next(read_conll(text.splitlines(), "tree"))


def cells(pair, word_of, causal):
    found = forbidden_cells(frozenset([pair]), torch.tensor(word_of), causal)
    return {*map(tuple, (found.tril() if causal else found).nonzero().tolist())}


def test_a_cut_has_both_words_subwords_and_in_a_causal_model_the_position_before():
    word_of = [-1, 0, 0, 1, 2, 2, 3, 3, 4, -1]
    between = {(row, column) for row in (6, 7) for column in (1, 2)}
    assert cells((0, 3), word_of, causal=False) == between | {cell[::-1] for cell in between}
    assert cells((0, 3), word_of, causal=True) == between | {(5, 1), (5, 2)}


@pytest.mark.parametrize("causal", [False, True])
@given(st.integers(0, 10**6), st.integers(2, 14))
def test_each_arc_that_can_have_a_control_has_one_of_its_own(causal, seed, size):
    generator = random.Random(seed)
    order = generator.sample(range(size), size)
    heads = {word: generator.choice(order[:i] or [-1]) for i, word in enumerate(order)}
    tags = [generator.choice([generator.choice(CONTENT), "DET", "IN"]) for _ in order]
    tags[order[-1]] = "PUNCT"
    words = [("," if t == "PUNCT" else "w", t, heads[i] + 1, f"r{i}") for i, t in enumerate(tags)]
    matches, unmatched = match_arcs(tree_of(conllu([words])), causal, generator)

    def kind(pair):
        return pair[1] - pair[0], *(tags[word] in CONTENT for word in pair)

    word_of = [-1, *(word for word in range(size) for _ in range(generator.randint(1, 2)))]
    arcs = {tuple(sorted(arc)): f"r{arc[0]}" for arc in heads.items() if arc[1] >= 0}
    taken = {cell for arc in arcs for cell in cells(arc, word_of, causal)}
    pairs = [pair for pair in combinations(range(size), 2) if order[-1] not in pair]
    pairs = [pair for pair in pairs if kind(pair)[0] >= (3 if causal else 2)]
    free = {pair for pair in pairs if not taken & cells(pair, word_of, causal)}
    uncut = {pair for pair in pairs if pair in arcs}
    for match in matches:
        assert (kind(match.control), match.relation) == (kind(match.arc), arcs[match.arc])
        free.remove(match.control)
        uncut.remove(match.arc)
    assert len(uncut) == unmatched
    short = short_arcs(tree_of(conllu([words])), causal)
    assert len(matches) + unmatched + short == sum(order[-1] not in arc for arc in arcs)
    assert not {*map(kind, uncut)} & {*map(kind, free)}


def test_the_words_of_a_multiword_token_have_its_place():
    words = [("a", 5, "far"), ("b", 1, "x"), ("de", 5, "x"), ("le", 5, "x"), ("c", 0, "root")]
    words += [("d", 5, "x"), ("e", 6, "x")]
    text = conllu([[(form, "NOUN", head, relation) for form, head, relation in words]])
    tree = tree_of(text.replace("3\tde", "3-4\tdu" + "\t_" * 8 + "\n3\tde"))
    (match,), _ = match_arcs(tree, False, random.Random(0))
    assert (match.arc, match.relation, match.length) == ((0, 3), "far", 3)
