"""The random sets, and the test against them."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from balustrade.attention.heads import Head, all_heads
from balustrade.interventions.effects import Effect, random_sets

HEADS = all_heads(3, 4)
CHOSEN = Head(1, 2), Head(3, 1), Head(3, 4)


def test_with_few_possible_sets_all_the_others_are_taken():
    every = {(first, *third) for first, third in product(HEADS[:4], combinations(HEADS[8:], 2))}
    found = random_sets(HEADS, CHOSEN, 100, seed=0)
    assert Counter(found) == Counter(every - {CHOSEN})
    assert random_sets(HEADS, tuple(HEADS[4:8]), 20, seed=0) == []


def test_the_sets_are_distinct_and_follow_the_seed():
    found = random_sets(HEADS, CHOSEN, 20, seed=0)
    assert len({*found, CHOSEN}) == 21
    assert found == random_sets(HEADS, CHOSEN, 20, seed=0) != random_sets(HEADS, CHOSEN, 20, seed=1)


@pytest.mark.parametrize(
    ("measure", "masked", "expected"),
    [
        ("loss", 4, 1 / 4),
        ("loss", 3, 2 / 4),
        ("loss", 0, 1),
        ("accuracy", 1, 2 / 4),
        ("bleu", 4, 1),
    ],
)
def test_the_p_value_counts_the_chosen_set_and_ties(measure, masked, expected):
    assert Effect(measure, 0, masked, None, 0, [1, 2, 3]).p_value == expected


def test_heads_chosen_by_chance_pass_the_test_one_time_in_twenty():
    heads, generator, passed = all_heads(2, 8), np.random.default_rng(0), []
    for seed in range(1000):
        # The second layer matters far more, which the matched sets must make up for.
        costs = dict(zip(heads, generator.exponential(np.repeat([1, 10], 8)), strict=True))
        places = [generator.integers(8), *8 + generator.choice(8, 2, replace=False)]
        chosen = tuple(heads[place] for place in places)
        sets = [chosen, *random_sets(heads, chosen, 19, seed)]
        masked, *random = (sum(costs[head] for head in each) for each in sets)
        passed.append(Effect("loss", 0, masked, None, 0, random).p_value <= 0.05)
    assert 0.03 < np.mean(passed) < 0.07
