import pytest

from balustrade import BalustradeError, read_trees
from helpers.tiger import PHRASES, WORDS, tiger


@pytest.mark.parametrize("root", [{}, {"r/VROOT": "s 4 6 8"}])
def test_loose_punctuation_is_no_gap_and_a_real_gap_gives_no_span(write, root):
    (tree,) = read_trees(write("trees", tiger(WORDS, PHRASES | root)))
    assert tree.to_brackets() == "(ROOT (S Darüber muss (NP er , Jörg) , nachdenken) .)"
    assert tree.punctuation == {3, 5, 7}


def test_the_declared_encoding_is_used_unless_the_file_was_saved_with_a_mark(write):
    text = tiger(WORDS, PHRASES, '<?xml version="1.0" encoding="ISO-8859-1"?>')
    for encoding in "latin-1", "utf-16", "utf-8-sig":
        assert next(read_trees(write("trees", text.encode(encoding)))).words[0] == "Darüber"


def test_xmls_own_escapes_are_read(write):
    (tree,) = read_trees(write("trees", tiger("&amp;/KON &#228;/NN &lt;b>/NN", {})))
    assert tree.words == ["&", "ä", "<b>"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tiger("&a;/NN", {}, '<!DOCTYPE corpus [<!ENTITY a "b">]>'), "line 1: .* never expanded"),
        (tiger("&a;/NN", {}, '<!DOCTYPE corpus SYSTEM "absent.dtd">'), "line 3: .* never expanded"),
        (tiger("a/NN", {"x/S": "y", "y/S": "x 1"}), "the edges form a cycle"),
        (tiger("a/NN", {"x/S": "1", "y/S": "1"}), "two primary edges lead to '1'"),
        (tiger("a/NN", {"x/S": "2"}), "an edge leads to '2'"),
        (tiger("/NN", {}), "line 3: the terminal '1' has no `word`"),
        (tiger("a/NN", {})[:-20], "line 5: is not well-formed XML"),
        ("<html></html>", "is XML, but not TIGER-XML"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_refused_at_its_line(write, text, message):
    with pytest.raises(BalustradeError, match=message):
        list(read_trees(write("trees", text)))
