"""What a job of masking or of cutting needs."""

import math

from balustrade.planning.sizes import SUBWORDS_PER_SENTENCE, Need, Sizes

# Intact, with the chosen heads masked, and with the most diagonal ones masked.
FIXED_TRIALS = 3
# Intact; and two each for all arcs, and for a usual sentence's relations and lengths.
CUT_PASSES = 15


def translator_need(sizes: Sizes) -> Need:
    """A translator reads each sentence twice: for its loss, and to translate it."""
    return _share(sizes, sizes.translating(), passes=2)


def language_model_need(sizes: Sizes) -> Need:
    """A masked language model reads each sentence once for each of its subwords."""
    dumps = sizes.config.masking.limit / sizes.config.extraction.sentences
    return _share(sizes, sizes.pretrained(), passes=SUBWORDS_PER_SENTENCE * dumps)


def cutting_need(sizes: Sizes) -> Need:
    """Any language model counts as a masked one. The jobs share the sentences."""
    masking, dump = sizes.config.masking, sizes.pretrained()
    dumps = masking.limit / masking.jobs / sizes.config.extraction.sentences
    seconds = dump.seconds * dumps * CUT_PASSES * SUBWORDS_PER_SENTENCE
    return Need(dump.megabytes, seconds, dump.threads)


def _share(sizes: Sizes, one_pass: Need, passes: float) -> Need:
    """Return the need of the largest share of the trials, which take so many passes each."""
    masking = sizes.config.masking
    trials = math.ceil((FIXED_TRIALS + masking.random_sets) / masking.jobs)
    return Need(one_pass.megabytes, one_pass.seconds * passes * trials, one_pass.threads)
