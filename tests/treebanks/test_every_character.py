"""A reader accounts for every character: it is in a word, or is markup, or the file is refused.

Every word has a Greek letter, and no markup has one. So each Greek letter of a file must come out
in a word, in its order.
"""

import json
import random
import re

import pytest

from balustrade import BalustradeError
from balustrade.treebanks.reading import open_trees

PLAIN = "αβγ"
# What a writer that escapes nothing may put into a word.
RAW = "αβγ(())\\*0=#%<>&/-_\xa0"


def random_tree(rng, alphabet, depth=0):
    if depth > 2 or rng.random() < 0.4:
        before, after = ("".join(rng.choices(alphabet, k=rng.randint(0, 1))) for _ in range(2))
        return f"{before}α{after}"
    return [random_tree(rng, alphabet, depth + 1) for _ in range(rng.randint(2, 3))]


def leaves(tree):
    return [tree] if isinstance(tree, str) else [word for part in tree for word in leaves(part)]


def brackets(tree, leaf, label="NP "):
    if isinstance(tree, str):
        return leaf.format(tree)
    return f"({label}{' '.join(brackets(part, leaf, label) for part in tree)})"


def rows(tree, row):
    return "".join(row.format(n=n, word=word, head=n - 1) for n, word in enumerate(leaves(tree), 1))


WRITERS = {
    "tagged": lambda tree: f"(S {brackets(tree, '(NN {})')})",
    "untagged": lambda tree: f"(S {brackets(tree, '{}')})",
    "words in brackets": lambda tree: f"(S {brackets(tree, '(NN ({}))')})",
    "psd": lambda tree: f"( (IP-MAT (C 0) {brackets(tree, '(N {})')}) (ID a;1))",
    "sgml": lambda tree: f"<S ID=1>\n7 (S {brackets(tree, '(NN {})')})\n</S>",
    "discbracket": lambda tree: "(S " + rows(tree, "(NN {head}={word})") + ")",
    "export": lambda tree: "#BOS 1\n" + rows(tree, "{word}\tNN\t--\t--\t0\n") + "#EOS 1",
    "malt": lambda tree: rows(tree, "{word}\tNN\t{head}\n"),
    "conllu": lambda tree: rows(tree, "{n}\t{word}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n"),
    "conll 2009": lambda tree: rows(tree, "{n} {word} _ _ X X _ _ {head} _ dep _ _ _\n"),
}


def read(text):
    reader, lines = open_trees(text.split("\n"), "trees")
    return [tree.words for tree in reader(lines, "trees")]


def greek(text):
    return re.sub("[^αβγ]", "", text)


@pytest.mark.parametrize("kind", WRITERS)
def test_plain_words_are_read(kind):
    rng = random.Random(0)
    trees = [random_tree(rng, PLAIN) for _ in range(80)]
    assert read("\n\n".join(map(WRITERS[kind], trees))) == [leaves(tree) for tree in trees]


def as_tiger(trees):
    def sentence(tree):
        words = rows(tree, '<t id="w{n}" word="{word}" pos="NN"/>\n')
        edges = rows(tree, '<edge idref="w{n}"/>\n')
        phrase = f'<nonterminals><nt id="top" cat="S">{edges}</nt></nonterminals>'
        return f'<s><graph root="top"><terminals>{words}</terminals>{phrase}</graph></s>\n'

    return f"<corpus><body>{''.join(map(sentence, trees))}</body></corpus>"


@pytest.mark.parametrize("kind", [*WRITERS, "tiger", "json"])
def test_a_damaged_file_gives_the_right_words_or_is_refused(kind):
    """A piece of markup is lost or doubled, or the file is cut off."""
    rng, refused = random.Random(0), 0
    for _ in range(300):
        trees = [[random_tree(rng, "βγδεζηθικλμνξπρστ") for _ in "ab"] for _ in range(3)]
        if kind == "json":
            text = "\n".join(json.dumps({"words": leaves(tree), "spans": []}) for tree in trees)
        else:
            text = as_tiger(trees) if kind == "tiger" else "\n\n".join(map(WRITERS[kind], trees))
        assert read(text) == [leaves(tree) for tree in trees]
        place = rng.choice([match.start() for match in re.finditer(r"[()<>{}\t\n]", text)])
        rest = rng.choice([text[place + 1 :], text[place] + text[place:], ""])
        try:
            found = leaves(read(text[:place] + rest))
        except BalustradeError:
            refused += 1
        else:
            assert found == leaves(trees)[: None if rest else len(found)], text[:place] + rest
    assert refused > 30


@pytest.mark.parametrize("kind", sorted({*WRITERS, "unlabelled"} - {"malt"}))
def test_no_letter_of_a_word_is_lost_in_silence(kind):
    write = WRITERS.get(kind, lambda tree: brackets([["β", "γ"], tree], "{}", label=""))
    rng = random.Random(0)
    refusals = []
    for text in (write(random_tree(rng, RAW)) for _ in range(300)):
        try:
            assert greek(str(read(text))) == greek(text), text
        except BalustradeError as error:
            refusals.append(str(error))
    assert len(refusals) < 250
    assert all(re.match(r"trees, (sentence at )?line \d+: ", each) for each in refusals)
