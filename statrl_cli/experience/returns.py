"""Sums and products along episodes."""

import numpy as np

from statrl_cli.core.arrays import Array, shared
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel.cache import Kernel
from statrl_cli.policies.batched import Policy, chances_in_blocks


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


def mean_returns(moves: Transitions, gamma: float) -> dict[str, float]:
    count = moves.episode[-1] + 1
    return {
        "return": moves.reward.sum() / count,
        "discounted_return": moves.reward @ gamma**moves.time / count,
    }


def sums_so_far(transitions: Transitions, terms: Array) -> Array:
    """For each move, the sum of the terms from its episode's start up to and with it."""
    sums = np.zeros(len(terms))
    _sum_backwards(shared(terms[::-1].copy(), float), transitions.time[::-1] == 0, 1.0, sums)
    return sums[::-1]


def chance_of_each_move(policy: Policy, moves: Transitions, actions: int) -> Array:
    return chances_in_blocks(policy, moves.state, actions, np.arange(len(moves)), moves.action)[0]


def log_ratios(moves: Transitions, policy: Policy, actions: int, logged_chance: Array) -> Array:
    """For each move, the logarithm of pi(a | s) / b(a | s)."""
    with np.errstate(divide="ignore"):
        return np.log(chance_of_each_move(policy, moves, actions)) - np.log(logged_chance)
