"""BLEU, by sacreBLEU (Table 1)."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from balustrade.corpus.tokenise import detokenise
from balustrade.scoring import bootstrap
from balustrade.scoring.bootstrap import Bleu, Estimate
from balustrade.support.errors import BalustradeError


def bleu(
    translations: Sequence[str],
    references: Sequence[str],
    sources: Sequence[str],
    languages: Sequence[str],
    tokenised: bool,
) -> Bleu:
    """Score detokenised translations, and beside them a plain copy of the source.

    If the corpus came `tokenised`, its sources and references are detokenised first.
    """
    if not len(translations) == len(references) == len(sources):  # sacreBLEU would not notice
        raise BalustradeError(
            f"{len(translations)} translations of {len(sources)} sentences "
            f"cannot be scored against {len(references)} references"
        )
    if tokenised:
        sources = [detokenise(line, languages[0]) for line in sources]
        references = [detokenise(line, languages[1]) for line in references]
    metric = BLEU(references=[references])
    interval = bootstrap.interval(resampled_bleu(translations, references))
    score = Estimate(metric.corpus_score(translations, None).score, *interval)
    return Bleu(score, str(metric.get_signature()), metric.corpus_score(sources, None).score)


def resampled_bleu(translations: Sequence[str], references: Sequence[str]) -> bootstrap.Floats:
    """Return BLEU, and then its value in each resample. sacreBLEU gives only a half-width."""
    metric = BLEU(effective_order=True)  # which changes no count, and spares a warning
    scores = (metric.sentence_score(t, [r]) for t, r in zip(translations, references, strict=True))
    counts = np.array([(*s.counts, *s.totals, s.sys_len, s.ref_len) for s in scores])
    resampled = (
        BLEU.compute_bleu(sums[:4], sums[4:8], sums[8], sums[9], smooth_method="exp").score
        for sums in bootstrap.totals(counts).astype(int).tolist()
    )
    return np.fromiter(resampled, float)
