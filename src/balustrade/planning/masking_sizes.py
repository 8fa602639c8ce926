"""What a job of the masking test needs."""

import math

from balustrade.planning.sizes import SUBWORDS_PER_SENTENCE, Need, Sizes

# Intact, with the chosen heads masked, and with the most diagonal ones masked.
FIXED_TRIALS = 3


def translator_need(sizes: Sizes) -> Need:
    """A translator reads each sentence twice: for its loss, and to translate it."""
    return _share(sizes, sizes.translating(), passes=2)


def language_model_need(sizes: Sizes) -> Need:
    """A masked language model reads each sentence once for each of its subwords."""
    dumps = sizes.config.masking.limit / sizes.config.extraction.sentences
    return _share(sizes, sizes.pretrained(), passes=SUBWORDS_PER_SENTENCE * dumps)


def _share(sizes: Sizes, one_pass: Need, passes: float) -> Need:
    """Return the need of the largest share of the trials, which take so many passes each."""
    masking = sizes.config.masking
    trials = math.ceil((FIXED_TRIALS + masking.random_sets) / masking.jobs)
    return Need(one_pass.megabytes, one_pass.seconds * passes * trials, one_pass.threads)
