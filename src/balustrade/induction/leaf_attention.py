"""One sentence's attention as a method sees it: between the leaves, and under a control."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balustrade.attention.source import Attention, AttentionSource, RowMaxima, Sentence, States
from balustrade.induction.chart_kernels import Floats
from balustrade.induction.controls import CONTROLS, RealAttention
from balustrade.induction.kernels import hellinger, inside_means, merge
from balustrade.induction.protocols import Leaves

# A sentence and its attention, from each member of a source.
MemberAttentions = Sequence[tuple[Sentence, Attention | RowMaxima]]


class SentenceAttention:
    """One sentence of a source. It is read when first needed, and once for all parsers."""

    def __init__(self, source: AttentionSource, index: int, leaves: Leaves) -> None:
        self.source, self.leaves, self.index = source, leaves, index
        self._read: MemberAttentions = []
        self._states: States | None = None
        self._made: dict[tuple[str | None, bool], LeafAttention] = {}

    def between_leaves(
        self, control: str | None = None, layer_means: bool = False
    ) -> "LeafAttention":
        """Return the attention between the leaves, or a control's in its place."""
        if not self._read:
            members, index = self.source.members, self.index
            self._read = [(each.sentence(index), each.stored(index)) for each in members]
        if (control, layer_means) not in self._made:
            read = self._under(control) if control else self._read
            made = LeafAttention(read, self.leaves, control == "mirrored", layer_means)
            self._made[control, layer_means] = made
        return self._made[control, layer_means]

    def states(self) -> States:
        if self._states is None:
            self._states = self.source.states(self.index)
        return self._states

    def _under(self, control: str) -> MemberAttentions:
        read = []
        for member, (sentence, attention) in enumerate(self._read):
            original = RealAttention(
                np.asarray(attention), sentence, self.source.members[member], member
            )
            read.append((sentence, CONTROLS[control].make(original)))
        return read


class LeafAttention:
    """One sentence's attention between a protocol's leaves, from every head of every model."""

    def __init__(
        self,
        read: MemberAttentions,
        leaves: Leaves,
        mirrored: bool = False,
        layer_means: bool = False,
    ) -> None:
        self.size = len(leaves)
        # Heads x leaves x leaves from each member, and then the layer means.
        self.parts: list[NDArray[np.floating] | RowMaxima] = []
        self._unmerged: list[Attention] = []
        # By hand, since in Python 3.11 all threads would share a `cached_property`'s lock.
        self._distances: Floats | None = None
        self._costs: Floats | None = None
        self.features: Any = None
        """Kept here by the first fitted parser that reads this, for the others."""
        means = []
        for sentence, attention in read:
            if isinstance(attention, RowMaxima):
                self.parts.append(attention)
                continue
            self._unmerged.append(attention.reshape(-1, *attention.shape[2:]))
            heads: NDArray[np.floating] = self._unmerged[-1]
            if leaves.merged:
                heads = _merged(self._unmerged[-1], leaves, sentence, mirrored)
            self.parts.append(heads)
            if layer_means:
                by_layer = heads.reshape(len(attention), -1, self.size, self.size)
                means.append(by_layer.mean(axis=1, dtype=np.float64))
        self.parts += means

    def matrices(self) -> Floats:
        """Return a copy of all the attention: heads x leaves x leaves."""
        return np.concatenate([np.asarray(part) for part in self.parts], dtype=np.float64)

    @property
    def distances(self) -> Floats:
        """Heads x leaves x leaves: the Hellinger distance between each two rows."""
        if self._distances is None:
            parts = [hellinger(np.asarray(part)) for part in self.parts]
            self._distances = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return self._distances

    @property
    def costs(self) -> Floats:
        """Heads x spans: the mean distance between the span's pairs of rows."""
        if self._costs is None:
            self._costs = inside_means(self.distances)
        return self._costs

    def side(self) -> int:
        """Return 0 or 1, to settle ties that nothing else does.

        It is a hash of the attention, and mirroring the attention gives the other value.
        """
        for rows in (1, None):  # the first rows nearly always settle it
            for heads in self._unmerged:
                ours, mirrored = heads[:, :rows], heads[:, ::-1, ::-1][:, :rows]
                if difference := zlib.crc32(ours.tobytes()) - zlib.crc32(mirrored.tobytes()):
                    return int(difference > 0)
        return 0


def _merged(heads: Attention, leaves: Leaves, sentence: Sentence, mirrored: bool) -> Floats:
    """Return the attention between leaves that are words.

    The parts of a multiword token each get its row, and share its column.
    """
    of_positions, of_leaves = map(np.array, leaves.places(sentence))
    last = int(of_leaves[-1])
    if mirrored:
        of_positions = np.where(of_positions < 0, -1, last - of_positions)[::-1].copy()
        of_leaves = last - of_leaves[::-1]
    words = merge(heads, of_positions, last + 1)
    if len(of_leaves) == last + 1:
        return words
    shared = words[:, of_leaves][:, :, of_leaves] / np.bincount(of_leaves)[of_leaves]
    return np.ascontiguousarray(shared)
