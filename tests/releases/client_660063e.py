"""A program written against release 660063e, with what that added.

Change it only by the upgrade steps in CHANGELOG.md.

Usage, in an empty folder: client_660063e.py library. It prints its answers as JSON. What that
release printed is in tests/stored/answers-660063e/.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np

import balustrade

TRANSLATOR = Path(__file__).resolve().parents[1] / "stored/translator-1-trained"
NOUNS, VERBS = ["dog", "farmer", "king", "wolf"], ["sees", "seeks", "hears"]


def write_inputs(count=44):
    """Write the sentences as text, brackets and CoNLL-U, and return their words."""
    generator, sentences, brackets, rows = random.Random(1), [], [], []

    def pick(words):
        return words[int(generator.random() * len(words))]

    for _ in range(count):
        first, second = (["the", *pick([[], ["old"], ["old", "wise"]]), pick(NOUNS)] for _ in "ab")
        words, verb = [*first, pick(VERBS), *second], len(first) + 1
        heads = [*[verb - 1] * (verb - 2), verb, 0, *[len(words)] * (len(second) - 1), verb]
        sentences.append(words)
        brackets.append(
            f"(S (NP {' '.join(first)}) (VP {words[verb - 1]} (NP {' '.join(second)})))"
        )
        for number, (word, head) in enumerate(zip(words, heads, strict=True), 1):
            rows.append(f"{number}\t{word}\t_\tX\t_\t_\t{head}\tdep\t_\t_")
        rows.append("")
    Path("text").write_text("".join(" ".join(words) + "\n" for words in sentences))
    Path("trees.mrg").write_text("\n".join(brackets))
    Path("trees.conllu").write_text("\n".join(rows) + "\n")
    return sentences


def attention(sentences, seed):
    generator = random.Random(seed)
    shapes = [(2, 2, len(words), len(words)) for words in sentences]
    arrays = [np.reshape([generator.random() for _ in np.ndindex(each)], each) for each in shapes]
    return balustrade.import_arrays(arrays, sentences, values="logits")


def command(line):
    program = [sys.executable, "-m", "balustrade", *line.split()]
    return subprocess.run(program, capture_output=True, text=True, check=True).stdout


def library():
    sentences = write_inputs()
    one, other = attention(sentences, 1), attention(sentences, 2)
    one.save("one.h5")
    yield "compare", balustrade.compare(one, other, "trees.mrg", "changes", probe=False).summary()
    yield "changes", sorted(path.name for path in Path("changes").iterdir())
    yield "baseline", balustrade.evaluate(reference="trees.mrg", baseline="rbranch").summary()
    trees = balustrade.extract(one, method="chart", protocol="standard")
    yield "given", balustrade.evaluate(reference="trees.mrg", trees=trees, versus=True).summary()
    yield "arcs", balustrade.select(one, "trees.conllu", protocol="dependency", first=9).summary()
    fitted = balustrade.fit(one, "trees.mrg", "probe.json", first=10).summary()
    yield "fit", [sorted(fitted), fitted["kind"], fitted["heldout"]["sentences"]]
    scores = json.loads(command("evaluate one.h5 --reference trees.mrg --parser probe.json --json"))
    yield "evaluate", [scores["sentences"], scores["ceiling"]]
    read = balustrade.attend(TRANSLATOR, sentences=sentences, limit=5, threads=1)
    parsed = balustrade.parse(balustrade.fit(read, protocol="dependency"), sentences=["the dog."])
    yield "parse", [(tree.tokens, tree.heads.count(0)) for tree in parsed]
    masked = balustrade.ablate(TRANSLATOR, heads="L1H1", text="text", target="text", limit=4)
    yield "ablate", [masked.heads, masked.effects["loss"].intact, masked.effects["loss"].masked]
    yield "explore", "L2H2" in balustrade.explore(one, reference="trees.mrg", sentences=2).html


if __name__ == "__main__":
    print(json.dumps(dict({"library": library}[sys.argv[1]]()), separators=(",", ":")))
