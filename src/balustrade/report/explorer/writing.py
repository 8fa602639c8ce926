"""Packs a dump's first sentences into the explorer's page."""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from balustrade.attention.dump import Attention
from balustrade.attention.pool import HeadNames, Pool
from balustrade.errors import BalustradeError
from balustrade.files import StrPath, refuse_to_overwrite, write_lines
from balustrade.induction.extraction import Extractor
from balustrade.induction.kernels.balusters import harden
from balustrade.limits import MAX_LENGTH
from balustrade.scoring.cases import Case, Cases
from balustrade.scoring.evaluation import Scorer
from balustrade.scoring.patterns import CLASSES, Patterns
from balustrade.scoring.selection import SearchSettings, find_heads, own_f1
from balustrade.text import read_lines

# Heatmaps have this many greys. Trees come from the exact maxima, which the page has too.
GREYS = 32
SCRIPTS = ("method.js", "drawing.js", "page.js")


@dataclass(frozen=True)
class Explorer:
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        """For notebooks. In a frame, its styles and scripts stay apart from theirs."""
        frame = 'style="width: 100%; height: 900px; border: 0" allow="clipboard-write"'
        return f'<iframe srcdoc="{escape(self.html)}" {frame}></iframe>'


def explore(
    dump: StrPath,
    output: StrPath | None = None,
    *,
    reference: StrPath | None = None,
    heads: HeadNames | None = None,
    sentences: int = 20,
    max_length: int = MAX_LENGTH,
    encoding: str = "utf-8",
    threads: int | None = None,
) -> Explorer:
    """Make the explorer for a dump's first `sentences`, and write it to `output` if that is given.

    `heads` are offered as the selected set. With a reference, head addition finds one by default.
    """
    if sentences < 1:
        raise BalustradeError(f"a page cannot show {sentences} sentences; give 1 or more")
    if output is not None:
        refuse_to_overwrite(output, dump, reference)
    with Pool(dump) as pool:
        pool.require_full_matrices()
        chosen = pool.head_indices(heads) if heads is not None else None
        cases, f1 = None, None
        if reference is not None:
            cases = list(Cases(pool, reference, "paper", max_length, encoding))
            scorer, settings = Scorer(pool, "paper", "", threads), SearchSettings()
            f1 = own_f1(scorer, cases)
            if chosen is None:
                tuning = cases[: settings.sentences]
                chosen = find_heads(scorer, tuning, Extractor(), "add", settings)[0].heads
        described = Patterns.of_dump(pool.dumps[0]).heads(f1)
        page = render(pool, cases, described, chosen or (), sentences, max_length)
    if output is not None:
        write_lines(output, [page])
    return Explorer(page)


def render(
    pool: Pool,
    cases: Iterable[Case] | None,
    heads: Sequence[Mapping[str, Any]],
    selected: Sequence[int],
    sentences: int,
    max_length: int,
) -> str:
    """`heads` describes each head. Without `cases`, the page has no reference."""
    shown = list(islice(_sentences(pool, cases, max_length), sentences))
    if not shown:
        raise BalustradeError(f"{pool.title}: no sentence is within {max_length} subwords")
    data = {
        "title": Path(pool.title).stem,
        "heads": heads,
        "classes": CLASSES,
        "selected": selected,
        "greys": GREYS,
        "sentences": shown,
    }
    parts = {
        "style": _source("page.css"),
        "script": "\n".join(map(_source, SCRIPTS)),
        # Without a `<`, no word can end the element that holds the data.
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    }
    return re.sub(r"/\* (\w+) \*/", lambda match: parts[match[1]], _source("page.html"))


def _source(name: str) -> str:
    return "\n".join(read_lines(Path(__file__).with_name(name)))


def _sentences(
    pool: Pool, cases: Iterable[Case] | None, max_length: int
) -> Iterator[dict[str, Any]]:
    dump = pool.dumps[0]
    bare = ((index, None) for index in range(len(dump)))
    for index, reference in bare if cases is None else ((c.index, c.labelled()) for c in cases):
        sentence = dump.sentence(index)
        if 0 < len(sentence.subwords) <= max_length:
            yield {
                "number": index + 1,
                "text": " ".join(sentence.words),
                "tokens": sentence.subwords,
                "reference": reference,
                **_pack(dump.attention(index)),
            }


def _pack(attention: Attention) -> dict[str, Any]:
    """Eq. 1's cells (each as the step from the one before) and values, and then the greys."""
    size = attention.shape[-1]
    rows, columns, peaks = harden(attention.ravel(), size)
    steps = np.diff(rows.astype(np.int64) * size + columns, prepend=0).astype("<u4")
    greys = np.rint(attention.clip(0, 1) * (GREYS - 1)).astype(np.uint8)
    packed = zlib.compress(steps.tobytes() + peaks.astype("<f4").tobytes() + greys.tobytes())
    return {"maxima": len(peaks), "packed": base64.b64encode(packed).decode()}
