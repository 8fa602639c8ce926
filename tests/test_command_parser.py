import pytest

from balustrade import BalustradeError
from balustrade.syntax.command_parser import parse_with_command
from balustrade.syntax.reference import Reference

SENTENCES = [["a", "(", "König"], [], ["no", "parse"], ["well-known", "end"]]
FIRST_TWO = r"sed -E 's/^no.*/(())/; t; s/^([^ ]+ [^ ]+)(.*)/(ROOT (S (NP \1)\2))/; s/l-k/l - k/'"


def test_trees_come_back_on_the_words_that_were_sent():
    assert parse_with_command(SENTENCES, FIRST_TWO) == [
        Reference(["a", "(", "König"], [(0, 1, "NP"), (0, 2, "S")]),
        Reference([], []),
        Reference([], []),
        Reference(["well-known", "end"], [(0, 1, "NP"), (0, 1, "S")]),
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo out of memory >&2; exit 3", "status 3:\n  out of memory"),
        (f"{FIRST_TWO} | head -n 2", "2 lines for 3 sentences"),
        (f"{FIRST_TWO} | sed s/end/start/", "line 3: the tree's words are not"),
        (f"{FIRST_TWO} | sed '3s/)$//'", "line 3: .* lacks a"),
        (f"{FIRST_TWO} | sed '3s/$/(S x)/'", "line 3: has 2 trees"),
    ],
)
def test_a_parser_that_misbehaves_is_reported(command, message):
    with pytest.raises(BalustradeError, match=message):
        parse_with_command(SENTENCES, command)
