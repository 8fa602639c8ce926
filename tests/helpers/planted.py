"""Made-up attention in which known heads hold a sentence's phrases or arcs, among noise."""

import numpy as np

from balustrade.attention.dump_writer import AttentionInMemory
from balustrade.attention.source import Sentence
from balustrade.treebanks.reference import Arcs, Reference
from helpers.examples import random_tree

LAYERS, HEADS = 2, 3
PHRASE_HEAD, ARC_HEAD = "L1H2", "L2H3"


def random_heads(generator, size):
    """Each word's head, as in CoNLL."""
    order, heads = generator.permutation(size), [0] * size
    for place in range(1, size):
        heads[order[place]] = int(order[generator.integers(place)]) + 1
    return heads


def dependency_tree(words, heads, spans=()):
    relations = [
        "root" if head == 0 else "left" if head > i else "right" for i, head in enumerate(heads)
    ]
    arcs = Arcs(words, list(range(len(words))), heads, relations, [False] * len(words))
    return Reference.of(words, [(*span, "X") for span in spans], arcs=arcs)


def in_memory(sentences, logits, name="planted"):
    entries = []
    for words, own in zip(sentences, logits, strict=True):
        attention = np.exp(own) / np.exp(own).sum(-1, keepdims=True)
        entries.append((Sentence(words, words, list(range(len(words)))), attention))
    return AttentionInMemory(entries, {"name": name})


def planted(count, seed=0, strength=3.0, name="planted"):
    """The attention, and references with spans and arcs. Those depend on the seed alone."""
    shapes, noise = np.random.default_rng(seed), np.random.default_rng([seed, *name.encode()])
    trees, logits = [], []
    for number, size in enumerate(shapes.integers(4, 10, count).tolist()):
        spans, heads = random_tree(shapes, 0, size - 1), random_heads(shapes, size)
        own = noise.normal(size=(LAYERS, HEADS, size, size))
        own[0, 1] *= 0.2
        for first, last in spans:
            own[0, 1, first : last + 1, first : last + 1] += strength / 3
        for word, head in enumerate(heads):
            own[1, 2, word, head - 1 if head else word] += 2 * strength
        trees.append(dependency_tree([f"s{number}w{i}" for i in range(size)], heads, spans))
        logits.append(own)
    return in_memory([tree.words for tree in trees], logits, name), trees
