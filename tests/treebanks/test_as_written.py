"""What a dependency treebank says beside its trees: the sentence's spacing, and its tags."""

import gzip

import pytest

from balustrade import read_trees

PRICES = [
    ("Fares", "NOUN", "NNS", 2, "_"),
    ("rose", "VERB", "VBD", 0, "_"),
    ("$", "SYM", "$", 2, "SpaceAfter=No"),
    ("5", "NUM", "CD", 3, "Note=x|SpaceAfter=No"),
    ("-", "PUNCT", "HYPH", 6, "SpaceAfter=No"),
    ("ish", "ADJ", "JJ", 3, "_"),
]


def conllu(comment="", misc=True):
    rows = (
        f"{i}\t{form}\t_\t{upos}\t{xpos}\t_\t{head}\tdep\t_\t{notes if misc else '_'}\n"
        for i, (form, upos, xpos, head, notes) in enumerate(PRICES, 1)
    )
    return comment + "".join(rows)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (conllu(), "Fares rose $5-ish"),
        (conllu("# text = Fares  rose $ 5-ish\n", misc=False), "Fares rose $ 5-ish"),
        (conllu("# text = Another sentence\n"), "Fares rose $5-ish"),
        (conllu("# text = Another sentence\n", misc=False), None),
        (conllu(misc=False), None),
        ("(S (NP Fares) (VP rose))", None),
    ],
)
def test_the_spacing_is_read_where_it_is_known_and_survives_json(write, content, text):
    [tree] = read_trees(write("a", content))
    [again] = read_trees(write("b", tree.to_json()))
    assert tree.text == again.text == text
    assert tree.arcs == again.arcs


def test_a_dropped_word_leaves_a_space(write):
    [tree] = read_trees(write("a", conllu()))
    shorter = tree.without({4})
    assert shorter.text == "Fares rose $5 ish"
    assert shorter.arcs.tags == ["NOUN", "VERB", "SYM", "NUM", "ADJ"]


def test_upos_decides_punctuation_between_arcs_and_penn_tags_between_phrases(write):
    [tree] = read_trees(write("a", conllu()))
    assert tree.arcs.punctuation == [False, False, False, False, True, False]
    assert tree.punctuation == {2, 4}


@pytest.mark.parametrize("relation", ["", "\tdep"])
def test_a_word_its_tag_and_its_head_are_a_dependency_tree(write, relation):
    rows = ["#\t#\t3", "5\tCD\t1", "fell\tVBD\t0", ".\t.\t3", "", "1\tLS\t2", "Go\tVB\t0"]
    file = write("trees/a", "".join(f"{row and row + relation}\n" for row in rows))
    write("trees/notes.txt", "These are two trees.\n")
    first, second = read_trees(file.parent)
    assert (first.words, second.words) == (["#", "5", "fell", "."], ["1", "Go"])
    assert (first.arcs.heads, first.arcs.tags) == ([3, 1, 0, 3], ["#", "CD", "VBD", "."])
    assert first.arcs.punctuation == [False, False, False, True]


@pytest.mark.parametrize("language", ["de", "zh"])
def test_real_sentences_come_out_as_their_comments_have_them(real_data, write, language):
    lines = gzip.decompress((real_data / f"pud/{language}.conllu.gz").read_bytes()).decode()
    lines = "\n\n".join(lines.split("\n\n")[:200]).split("\n")
    stated = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    without_comments = write("a", "\n".join(line for line in lines if not line.startswith("#")))
    found = [tree.text or " ".join(tree.words) for tree in read_trees(without_comments)]
    assert found == [text.replace("``", '"').replace("''", '"') for text in stated]
