"""The terms that the report uses. The page explains each below the part that first has it."""

import re
from html import escape

# Each term, a pattern that finds it, and its meaning.
TERMS = [
    ("F1", r"\bF1\b", "How well a tree's phrases match the reference's, from 0 to 100."),
    ("UAS", r"\bUAS\b", "The share of words that get the right head in a dependency tree."),
    ("[low, high]", r"\[-?\d", "A 95% interval, from resampling the sentences."),
    ("reference", r"reference", "The trees that count as right, from a treebank or a parser."),
    ("baseline", r"baseline", "A tree of a fixed shape, made without looking at the attention."),
    ("untrained twin", r"untrained", "The same model with random weights, read in the same way."),
    (
        "context-free twin",
        r"context-free|without context",
        "The trained model, but every layer attends from the embeddings: what words alone give.",
    ),
    ("distance alone", r"distance alone", "Each head's mean attention at each distance."),
    ("reading", r"readings?\b", "A way to get trees from attention."),
    (
        "the paper's method",
        r"paper's method",
        "Mareček and Rosa (2019): neighbours that attend to the same place form a phrase.",
    ),
    ("no trees", r"no trees", "A parser that weighs all heads, and has seen no reference tree."),
    (
        "probe",
        r"probe",
        "The same parser, fitted to some reference trees. They teach it a part of its score.",
    ),
    ("ceiling", r"ceiling", "The best score that binary trees, or trees with one root, can reach."),
    ("held out", r"held.out", "Of sentences: they took no part in fitting or choosing."),
    ("subword", r"subword", "A piece of a word. A model reads a rare word as several."),
    ("en→de", r"\w→\w", "A translator from the first language to the second."),
    ("right-branching", r"(right|left)-branching", "Each phrase is one word and all the rest."),
    (
        "right-balanced",
        r"(right|left)-balanced|\b[lr]bal\b",
        "Neighbours are paired from the right (rbal) or the left (lbal), level by level. With "
        "“words”, each word's subwords are kept together first.",
    ),
    (
        "the next word",
        r"the (next|previous) word",
        "The baseline in which that is each word's head.",
    ),
    ("random attention", r"\brandom\b", "Random numbers in the place of the model's attention."),
    ("p", r"\bp [=<]", "How often chance alone would give such a difference."),
    (
        "protocol",
        r"protocol",
        "The rules of scoring. Under paper, the leaves are subwords, and a phrase is right if it "
        "crosses none of the reference's. Under words, the leaves are words. Under standard, "
        "punctuation is left out, and a phrase must match exactly. Under dependency, arcs count.",
    ),
    ("head", r"\bheads\b|\bL\d+H\d", "One matrix of attention. L2H3 is layer 2's third head."),
    (
        "selected heads",
        r"selected heads|addition|ablation",
        "A set that a greedy search chose with reference trees: by adding the head that helps "
        "most (addition), or by removing the one that helps least (ablation).",
    ),
    (
        "baluster",
        r"baluster",
        "Neighbouring rows of a head that peak in the same column. The method balusters is the "
        "paper's.",
    ),
    ("balustrade", r"balustrade", "A head that is full of balusters."),
    (
        "distance",
        r"\bdistance\b(?! alone)",
        "The method that splits where neighbours attend least alike.",
    ),
    ("chart", r"\bchart\b", "The method that prefers phrases whose words attend alike."),
    ("vote", r"\bvote\b", "The method in which each head votes for its own tree's phrases."),
    ("cohesion", r"cohesion", "The method that prefers phrases whose attention stays inside them."),
    ("spanning tree", r"spanning", "The tree that joins all words by the most attention."),
    ("UUAS", r"UUAS", "The share of the reference's arcs that a tree has, in either direction."),
    ("precision", r"[Pp]recision", "The share of a tree's phrases that are right."),
    ("recall", r"[Rr]ecall", "The share of the reference's phrases that a tree has."),
    ("BLEU", r"BLEU", "How close translations are to human ones, from 0 to 100."),
    ("rand.init", r"rand\.init", "The paper's name for the untrained twin."),
    ("EOS", r"\bEOS\b", "The token that a model reads after a sentence's last subword."),
    ("mirrored", r"[Mm]irrored", "The attention read backwards, to show a method's own lean."),
    ("uniform", r"\buniform\b", "Attention that is spread evenly."),
    ("projected", r"projected", "Of a reference: its phrases come from a dependency tree."),
    (
        "diagonal",
        r"diagonal",
        "A head in which each position attends to itself or at a fixed step.",
    ),
    ("offset", r"\boffset\b", "A guess that a word's head is always so many words away."),
    ("relation", r"\brelations?\b", "A kind of dependency, such as det for a noun's article."),
    ("label", r"\blabels?\b", "A kind of phrase, such as NP for a noun phrase."),
]


class Glossary:
    """Keeps track of the terms that a page has explained."""

    def __init__(self) -> None:
        self._waiting = list(TERMS)

    def new_in(self, text: str) -> str:
        """Return HTML that explains the terms that this text is the first to use."""
        found = [term for term in self._waiting if re.search(term[1], text)]
        self._waiting = [term for term in self._waiting if term not in found]
        items = (
            f"<div><dt>{escape(name)}</dt> <dd>{escape(says)}</dd></div>" for name, _, says in found
        )
        return f"<dl>{''.join(items)}</dl>" if found else ""
