"""The best dependency tree with one root, by Chu-Liu-Edmonds, in quadratic time."""

import numpy as np

from balustrade.compiled.cache import kernel
from balustrade.induction.kernels.chart import Floats, Integers


@kernel
def best_heads(scores: Floats) -> Integers:
    """Return each word's head, counting from 1, or 0 for the root.

    `scores` is dependents x heads, and its diagonal has the roots' scores. Each group of words
    takes its best arc from a word outside, and a cycle of groups becomes a new group. Only the last
    group, which has all words, takes an arc from the root. So the tree has one root.
    """
    size = len(scores)
    root, most = size, 2 * size
    # For each group and head: the best arc's score, less those of the arcs that it would replace.
    gain = np.empty((most, size + 1))
    dependent = np.empty((most, size + 1), np.int64)
    head_of, parent = np.empty(most, np.int64), np.empty(most, np.int64)
    outermost = np.empty(size, np.int64)
    for word in range(size):
        outermost[word], parent[word] = word, -1
        for head in range(size + 1):
            gain[word, head] = scores[word, word if head == root else head]
            dependent[word, head] = word

    group, groups = 0, size
    while group < groups:
        best = root
        for head in range(size):
            if outermost[head] != group and (best == root or gain[group, head] > gain[group, best]):
                best = head
        head_of[group] = best
        if best == root:
            break
        member = outermost[best]
        while member < group:  # later groups have no arc yet
            member = outermost[head_of[member]]
        if member == group:
            parent[groups] = -1
            while parent[member] < 0:
                parent[member] = groups
                own = gain[member, head_of[member]]
                for head in range(size + 1):
                    if member == group or gain[member, head] - own > gain[groups, head]:
                        gain[groups, head] = gain[member, head] - own
                        dependent[groups, head] = dependent[member, head]
                member = outermost[head_of[member]]
            for word in range(size):
                if parent[outermost[word]] == groups:
                    outermost[word] = groups
            groups += 1
        group += 1

    # From the outside in, a group's arc replaces those of the smaller groups that it enters.
    heads = np.empty(size, np.int64)
    for outer in range(groups - 1, -1, -1):
        if head_of[outer] >= 0:
            inner = dependent[outer, head_of[outer]]
            heads[inner] = 0 if head_of[outer] == root else head_of[outer] + 1
            while inner != outer:
                head_of[inner] = -1
                inner = parent[inner]
    return heads
