"""Opening the explorer in a browser, and reading what it shows."""

import json
import re
import shlex

import numpy as np

from balustrade import explore, import_arrays
from helpers.commands import command


def show(page, dump, reference=None, **options):
    path = dump.with_suffix(".html")
    explore(dump, path, reference=reference, threads=1, **options)
    visit(page, path.as_uri())


def visit(page, address):
    if page.url.partition("#")[0] == address.partition("#")[0]:
        page.goto("about:blank")  # or the page would not load again
    page.goto(address)
    page.wait_for_selector("body[data-ready]")


def address_of(page):
    """`page.url` hears of a change only a little later."""
    return page.evaluate("location.href")


def heads_on(page):
    """The heads that the command to copy names."""
    return page.input_value("#command").partition(" --heads ")[2]


def extracted_by(line):
    """Run a copied command in another folder, and return each tree's leaves and spans."""
    program, *arguments = shlex.split(line)
    done = command(*arguments, "--format", "jsonl", cwd="/")
    assert (program, done.returncode) == ("balustrade", 0), done.stderr
    trees = map(json.loads, done.stdout.splitlines())
    return [(tree["tokens"], [*map(tuple, tree["spans"])]) for tree in trees]


def leaves(page):
    return page.locator("#tree text[data-row]").all_text_contents()


def spans(page, selector=".extracted"):
    script = "all => all.map(e => [e.dataset.first, e.dataset.last].map(Number))"
    return sorted(map(tuple, page.eval_on_selector_all(f"#tree {selector}", script)))


def governors(page, selector=".extracted"):
    """Each word's head, as CoNLL has it."""
    script = "all => all.map(e => Number(e.dataset.governor) + 1)"
    return page.eval_on_selector_all(f"#tree {selector}", script)


def fractions(text):
    return [float(number) / 100 for number in re.findall(r"([\d.]+)%", text)]


def small_study(folder):
    """L1H1 has the balusters [a b] and [c d e], L1H2 has [b c], and L1H3 is a diagonal."""
    targets = [[1, 1, 3, 3, 3, 5], [0, 2, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5]]
    import_arrays([np.eye(6)[[targets]]] * 2, ["a b c d e f", "u v w x y z"], folder / "small.h5")
    (folder / "trees").write_text("(S (NP a b) (VP c d e f)) (S u v w x y z)")
    return folder / "small.h5", folder / "trees"
