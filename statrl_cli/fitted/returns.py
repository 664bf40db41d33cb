"""Sums along episodes."""

import numpy as np

from statrl_cli.agents.rollout import Transitions
from statrl_cli.arrays import Array, shared
from statrl_cli.kernel.cache import Kernel


@Kernel
def _sum_backwards(terms: Array, last: Array, gamma: float, sums: Array) -> None:
    total = 0.0
    for row in range(len(terms) - 1, -1, -1):
        total = terms[row] if last[row] else terms[row] + gamma * total
        sums[row] = total


def sums_to_go(transitions: Transitions, terms: Array, gamma: float) -> Array:
    """For each move, the discounted sum of the terms from it to its episode's end."""
    sums = np.zeros(len(terms))
    _sum_backwards(shared(terms, float), transitions.last, float(gamma), sums)
    return sums
