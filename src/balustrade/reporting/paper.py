"""The paper's four tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from balustrade.attention.heads import join_heads
from balustrade.induction.protocols import PAPER
from balustrade.reporting import published
from balustrade.reporting.columns import MISSING, bounds, conditions, count_range, references_note
from balustrade.reporting.names import (
    PAPER_CITED,
    PAPERS_WAY,
    method_title,
    reader_title,
    system_title,
    translator_title,
)
from balustrade.reporting.tables import Line, Table, cells, frame_of
from balustrade.study.rows import BleuRow, Measured, ScoreRow, SelectionRow

BALANCED = "rbal", "lbal"
MEASURES = "precision", "recall", "F1"
# The headings of the paper's own figures start with this word.
PUBLISHED = "published"


def bleu_table(rows: Sequence[BleuRow]) -> Table:
    lines: list[Line] = [
        {
            "system": row.system,
            "bleu": row.bleu.score.value,
            "signature": row.bleu.signature,
            "copy_bleu": row.bleu.copy,
            **bounds("bleu", row.bleu.score, scale=1),
            "_system": translator_title(row.system),
            "_published": published.BLEU.get(row.system, ""),
        }
        for row in rows
    ]
    columns = {
        "system": "{_system}",
        "BLEU": "{bleu:.1f}",
        "copying the source": "{copy_bleu:.1f}",
        f"{PUBLISHED} BLEU": "{_published}",
    }
    signatures = dict.fromkeys(row.bleu.signature for row in rows)
    note = f"Greedy decoding. sacreBLEU signature: {', '.join(signatures)}."
    title = "Table 1: BLEU on the evaluation set."
    return _table(frame_of(lines), title, cells(lines, columns), 1, note)


def trees_table(scores: Sequence[ScoreRow]) -> Table:
    rows = list(_named_rows(scores))
    frame = pd.DataFrame(
        {
            "language": row.system.language,
            "system": name,
            "method": "baseline" if row.is_baseline else row.method,
            "protocol": row.protocol.name,
            "precision": 100 * row.precision.value,
            "recall": 100 * row.recall.value,
            "f1": 100 * row.f1.value,
            "sentences": row.sentences,
            "skipped": row.reference.skipped.total,
            "reference": row.reference.name,
            "reference_kind": row.reference.kind,
            **bounds("precision", row.precision),
            **bounds("recall", row.recall),
            **bounds("f1", row.f1),
            "signature": row.signature,
            **conditions(row),
            "baseline": row.test.baseline if row.test else None,
            "baseline_f1": 100 * row.test.baseline_score if row.test else None,
        }
        for name, row in rows
    )
    shown = pd.DataFrame(_tree_cells(scores, rows))
    title = "Table 2: Trees from all heads, and baselines, in percent."
    return _table(frame, title, shown, 2, _note(scores))


def _tree_cells(scores: Sequence[ScoreRow], rows: Sequence[tuple[str, ScoreRow]]) -> Iterator[Line]:
    """Yield Table 2's lines for people, with the strongest baseline if the paper lacks it."""
    for name, row in rows:
        shown = [(name, row)]
        if row.test and row.system.role == "untrained" and row.test.baseline not in BALANCED:
            wanted = row.system, PAPER, row.test.baseline
            shown[:0] = [("", r) for r in scores if (r.system, r.protocol, r.method) == wanted]
        for key, each in shown:
            theirs = published.TREES.get((each.system.language, key), ())
            yield {
                "language": each.system.language,
                "system": _title(each),
                "precision": f"{100 * each.precision.value:.1f}",
                "recall": f"{100 * each.recall.value:.1f}",
                "F1": f"{100 * each.f1.value:.1f}",
                **_published(theirs, "{:.1f}"),
            }


def _published(values: Sequence[float], form: str) -> Line:
    texts = [*map(form.format, values)] or [""] * len(MEASURES)
    return {f"{PUBLISHED} {name}": text for name, text in zip(MEASURES, texts, strict=True)}


def _table(frame: pd.DataFrame, title: str, shown: pd.DataFrame, labels: int, note: str) -> Table:
    """Leave the paper's columns out if it has no figure for any of these rows."""
    theirs = [name for name in shown if str(name).startswith(PUBLISHED)]
    if not shown[theirs].to_numpy().any():
        return Table(frame, title, shown.drop(columns=theirs), labels, note)
    whose = "theirs" if PAPER_CITED in note else f"those of {PAPER_CITED}"
    return Table(frame, title, shown, labels, f"{note} The published figures are {whose}.")


def _note(rows: Sequence[Measured]) -> str:
    return f"By {PAPERS_WAY}. {references_note(rows)}"


def _title(row: ScoreRow) -> str:
    if not row.is_baseline:
        return system_title(row.system)
    shape = method_title(row.method)
    return f"{shape}, for {row.system.family}" if row.system.pretrained else shape


def _named_rows(scores: Sequence[ScoreRow]) -> Iterator[tuple[str, ScoreRow]]:
    """Yield Table 2's rows. The baselines depend on the subwords, so each twin brings its own."""
    scores = [row for row in scores if row.protocol == PAPER]
    baselines = {(row.system, row.method): row for row in scores if row.is_baseline}
    for row in scores:
        if not row.by_the_papers_method:
            continue
        system = row.system
        if system.role == "untrained":
            owner = f"{system.family}." if system.pretrained else ""
            for baseline in BALANCED:
                yield owner + baseline, baselines[system, baseline]
        yield system.name, row


def selection_table(selections: Sequence[SelectionRow]) -> Table:
    lines = [*map(_gains, selections)]
    columns = {
        "system": "{_system}",
        "search": "{_search}",
        "heads": "{head_count}",
        "precision": "{precision_gain:+z.2f}",
        "recall": "{recall_gain:+z.2f}",
        "F1": "{f1_gain:+z.2f}",
        "held-out F1": "{heldout_f1_gain:+z.2f}",
    }
    shown = cells(lines, columns).join(pd.DataFrame(map(_published_gains, selections)))
    shown = shown.sort_values("search", key=lambda way: way != "addition", kind="stable")
    note = f"{_note(selections)} {_chosen_on(selections)}, which only held-out F1 omits."
    title = "Table 3: Gains of the selected heads over all heads, in points."
    return _table(frame_of(lines), title, shown, 2, note)


def _chosen_on(selections: Sequence[SelectionRow]) -> str:
    objective = selections[0].chosen.objective.replace("f1", "F1")
    selected_on = count_range(row.chosen.selected_on for row in selections)
    return f"Heads were chosen by {objective} on {selected_on} of the sentences"


def _published_gains(row: SelectionRow) -> Line:
    theirs = published.GAINS.get(row.system.name, ()) if row.direction == "add" else ()
    return _published(theirs, "{:+z.2f}")


def _gains(row: SelectionRow) -> Line:
    heldout = row.heldout_f1_gain or MISSING
    return {
        "system": row.system.name,
        "direction": row.direction,
        "heads": join_heads(row.chosen.heads),
        "precision_gain": 100 * row.precision_gain.value,
        "recall_gain": 100 * row.recall_gain.value,
        "f1_gain": 100 * row.f1_gain.value,
        "heldout_f1_gain": 100 * heldout.value,
        "head_count": len(row.chosen.heads),
        "sentences": row.sentences,
        "selected_on": row.chosen.selected_on,
        "language": row.system.language,
        **bounds("f1_gain", row.f1_gain),
        **bounds("heldout_f1_gain", heldout),
        "signature": row.signature,
        **bounds("precision_gain", row.precision_gain),
        **bounds("recall_gain", row.recall_gain),
        **conditions(row),
        "_system": reader_title(row.system),
        "_search": "addition" if row.direction == "add" else "ablation",
    }


def layers_table(selections: Sequence[SelectionRow]) -> Table:
    added = [row for row in selections if row.direction == "add"]
    # The translators are built alike, so they have one mean, as in the paper.
    kinds = [reader_title(r.system) if r.system.pretrained else "translators" for r in added]
    shares = pd.DataFrame(map(_layer_shares, added), index=kinds).sort_index(axis=1)
    by_kind = shares.groupby(level=0, sort=False).mean().T
    frame = pd.concat([shares.fillna(0).mean().rename("share"), by_kind], axis=1)
    frame = frame.rename_axis("layer").reset_index()
    title = "Table 4: Each layer's share of the heads that head addition chose."
    mean = "The translators' column is their mean. " if kinds.count("translators") > 1 else ""
    shares = by_kind
    if "translators" in kinds:
        shares = pd.concat([by_kind, pd.Series(published.LAYER_SHARES, name=PUBLISHED)], axis=1)
    shown = shares.map(lambda share: "" if pd.isna(share) else f"{share:.0f}%").sort_index()
    shown = shown.rename(index=str).rename_axis("layer").reset_index()
    return _table(frame, title, shown, 1, f"{mean}{_chosen_on(added)}, with {PAPERS_WAY}.")


def _layer_shares(row: SelectionRow) -> dict[int, float]:
    counts = Counter(head.layer for head in row.chosen.heads)
    return {layer: 100 * counts[layer] / counts.total() for layer in row.layers}
