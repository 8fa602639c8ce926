"""Made-up inputs that several tests use."""

import io
import os
import random
import tarfile
import tempfile

import numpy as np
import pytest

import balustrade
from balustrade.attention.dump_writer import write_dump
from balustrade.attention.source import Sentence
from balustrade.treebanks.display import format_brackets

KINDS = ["soft", "peaked", "tied"]


def random_attention(generator, heads, size, kind):
    """Heads x size x size. `peaked` has long balusters and tied trees; `tied` has equal maxima."""
    shape = heads, size, size
    if kind == "soft":
        values = np.exp(3 * generator.normal(size=shape))
    elif kind == "peaked":
        values = np.eye(size)[np.sort(generator.integers(size, size=shape[:2]))]
    else:
        values = generator.integers(1, 4, size=shape)
    return (values / values.sum(-1, keepdims=True)).astype(np.float32)


def trees_of(*sentences, **options):
    """The spans that `extract` gives for each sentence's (layers x) heads x n x n attention."""
    arrays = [each if each.ndim == 4 else each[None] for each in sentences]
    with tempfile.TemporaryDirectory() as folder:
        balustrade.import_arrays(arrays, [["w"] * each.shape[-1] for each in arrays], f"{folder}/d")
        return [tree.spans for tree in balustrade.extract(f"{folder}/d", threads=1, **options)]


def all_trees(first, last):
    """Every binary tree over the leaves, as nested pairs, those that split rightmost first."""
    if first == last:
        yield first
    for split in reversed(range(first, last)):
        for left in all_trees(first, split):
            for right in all_trees(split + 1, last):
                yield left, right


def random_tree(generator, first, last):
    if first == last:
        return []
    split = int(generator.integers(first, last))
    below = random_tree(generator, first, split) + random_tree(generator, split + 1, last)
    return [(first, last), *below]


def random_words(generator, count):
    """A sentence whose words have one to three subwords, with punctuation and EOS."""
    words, subwords, word_of = [], [], []
    for index in range(count):
        pieces = [","] if index % 4 == 2 else [f"w{index}"] + ["x"] * int(generator.integers(3))
        words.append(pieces[0])
        subwords += pieces
        word_of += [index] * len(pieces)
    return Sentence(words, [*subwords, "EOS"], [*word_of, None])


def subword_study(folder, seed, heads, sentences, kind="soft", words=(1, 9), name="dump"):
    """A dump of such sentences, and its reference. Other names give other subwords and heads."""
    shared, own = np.random.default_rng(seed), np.random.default_rng([seed, *name.encode()])
    entries, lines = [], []
    for count in shared.integers(*words, sentences).tolist():
        sentence = random_words(own, count)
        entries.append((sentence, random_attention(own, heads, len(sentence.subwords), kind)[None]))
        spans = random_tree(shared, 0, count - 1)[::2]
        lines.append(format_brackets(sentence.words, [(*s, "NV"[s[0] % 2] + "P") for s in spans]))
    write_dump(folder / f"{name}.h5", entries, {})
    (folder / "trees.mrg").write_text("\n".join(lines))
    return folder / f"{name}.h5", folder / "trees.mrg"


def random_study(folder, seed, layers, heads, sentences, kind):
    """A dump and its reference file, with each sentence's matrices and reference spans."""
    generator = np.random.default_rng(seed)
    entries, matrices, parses, lines = [], [], [], []
    for size in generator.integers(1, 9, sentences).tolist():
        words = [f"w{index}" for index in range(size)]
        matrices.append(random_attention(generator, layers * heads, size, kind))
        parses.append(random_tree(generator, 0, size - 1)[::2])
        lines.append(format_brackets(words, [(*span, "X") for span in parses[-1]]))
        sentence = Sentence(words, words, list(range(size)))
        entries.append((sentence, matrices[-1].reshape(layers, heads, size, size)))
    write_dump(folder / "dump.h5", entries, {})
    (folder / "trees.mrg").write_text("\n".join(lines))
    return folder / "dump.h5", folder / "trees.mrg", matrices, parses


def lacking(reason):
    """Skip a test for want of a program or a download. CI must have them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


NOUNS = [
    ("dog", "Hund", "chien"),
    ("farmer", "Bauer", "fermier"),
    ("king", "König", "roi"),
    ("teacher", "Lehrer", "maître"),
    ("wolf", "Wolf", "loup"),
    ("baker", "Bäcker", "boulanger"),
]
ADJECTIVES = [("small", "kleine", "petit"), ("old", "alte", "vieux"), ("young", "junge", "jeune")]
VERBS = [("sees", "sieht", "voit"), ("seeks", "sucht", "cherche"), ("hears", "hört", "entend")]
ARTICLE = ("the", "der", "le")
LANGUAGES = ["en", "de", "fr"]


def toy_sentences(count, seed):
    """Distinct sentences of a toy grammar: each is its text and its tree in the three languages."""
    generator = random.Random(seed)

    def noun_phrase():
        adjectives = generator.sample(ADJECTIVES, generator.randrange(3))
        return [ARTICLE, *adjectives, generator.choice(NOUNS)]

    found = {}
    while len(found) < count:
        parts = noun_phrase(), [generator.choice(VERBS)], noun_phrase()
        sides = [[" ".join(word[side] for word in part) for part in parts] for side in range(3)]
        texts = tuple("{} {} {}.".format(*side) for side in sides)
        found[texts] = tuple("(S (NP {}) (VP {} (NP {})) .)".format(*side) for side in sides)
    return list(found.items())


def write_archive(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, lines in files.items():
            content = "".join(f"{line}\n" for line in lines).encode()
            member = tarfile.TarInfo(f"training/europarl-v7.{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def spans_of(tree):
    """The spans of one of `all_trees`, its leaves included. Its own comes first."""
    if isinstance(tree, int):
        return [(tree, tree)]
    left, right = map(spans_of, tree)
    return [(left[0][0], right[0][1]), *left, *right]
