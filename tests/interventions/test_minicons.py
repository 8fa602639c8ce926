"""With nothing masked, minimal pairs get the verdicts that the package minicons gives them."""

import copy
import json

import pytest

from balustrade import ablate
from helpers.examples import toy_sentences
from helpers.language_models import language_model

pytestmark = pytest.mark.long

GOOD = [texts[0] for texts, _ in toy_sentences(30, seed=2)]
BAD = [" ".join(good.split()[::-1]) for good in GOOD]


def minicons_scores(family, sentences):
    """Return the log-probability of each subword of each sentence."""
    from minicons import scorer  # slow to import

    model, tokeniser = language_model(family)
    tokeniser = copy.deepcopy(tokeniser)
    if family == "gpt2":
        causal = scorer.IncrementalLMScorer(model, "cpu", tokenizer=tokeniser)
        return causal.sequence_score(sentences, reduction=lambda each: each, bos_token=True)
    tokeniser.cls_token = "<s>"
    tokeniser.batch_encode_plus = tokeniser  # minicons calls it as transformers 4 did
    masked = scorer.MaskedLMScorer(model, "cpu", tokenizer=tokeniser)
    return masked.sequence_score(sentences, reduction=lambda each: each)


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_accuracy_and_loss_are_those_of_minicons(family, write):
    good, bad = minicons_scores(family, GOOD), minicons_scores(family, BAD)
    right = [bool(one.sum() > other.sum()) for one, other in zip(good, bad, strict=True)]
    assert 0 < sum(right) < len(right)
    # Each pair is written with the sentence that minicons prefers as its good one.
    pairs = [pair if won else pair[::-1] for *pair, won in zip(GOOD, BAD, right, strict=True)]
    lines = (json.dumps({"sentence_good": one, "sentence_bad": other}) for one, other in pairs)
    loaded = language_model(family)
    assert ablate(loaded, heads="L1", pairs=write("pairs", "\n".join(lines))).intact == 1
    loss = -sum(each.sum().item() for each in good) / sum(map(len, good))
    found = ablate(loaded, heads="L1", text=write("text", "\n".join(GOOD)))
    assert found.intact == pytest.approx(loss, abs=1e-4)
