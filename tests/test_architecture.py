"""Rules of the design that the import checker cannot see."""

import ast

from balustrade.induction.protocols import PROTOCOLS
from helpers.paths import ROOT

SOURCES = sorted([*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow/scripts/*.py")])


def names_a_protocol(comparison):
    """Whether it has a protocol's name as text. `"words" in record` looks for a key."""
    operands = [*comparison.comparators]
    if not isinstance(comparison.ops[0], ast.In | ast.NotIn):
        operands.append(comparison.left)
    for operand in operands:
        for each in getattr(operand, "elts", [operand]):
            if isinstance(each, ast.Constant) and each.value in PROTOCOLS:
                return True
            if ast.unparse(each).lower().endswith(("protocol.name", "paper.name")):
                return True
    return False


def test_no_module_compares_a_protocols_name():
    assert names_a_protocol(ast.parse('protocol in ("paper", "x")', mode="eval").body)
    found = [
        f"{path}:{node.lineno}"
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare) and names_a_protocol(node)
    ]
    assert found == []
