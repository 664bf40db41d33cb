"""A policy's value within a cap on the steps, which even a policy that never ends has."""

from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import Model
from statrl_cli.exact.backup import backup_of
from statrl_cli.kernel.arena import alone
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.driver import stop_if_asked

_OUTCOMES_A_SLICE = 20_000_000
_DENSE_STATES = 400
_PATIENCE = 300  # steps, after which squaring a small problem's matrix is the quicker way


@Kernel
def _add_steps(copies: Any, gamma: float, policy: Array, work: Array, steps: int) -> int:
    """work[0] holds the values of so many steps, work[1] what the last step added. Returns the steps made."""
    backup = copies.at(0)
    for step in range(steps):
        for state in range(len(policy)):
            total = 0.0
            for action in range(backup.actions):
                if policy[state, action] > 0.0:
                    total += policy[state, action] * backup.action_value(
                        state * backup.actions + action, gamma, work[0]
                    )
            work[2, state] = total
        surprise = largest = 0.0
        for state in range(len(policy)):
            added = work[2, state] - work[0, state]
            surprise, largest = (
                max(surprise, abs(added - gamma * work[1, state])),
                max(largest, abs(work[2, state])),
            )
            work[0, state], work[1, state] = work[2, state], added
        if surprise <= 1e-14 * largest:
            return -(step + 1)
    return steps


def _by_squaring(model: Model, gamma: float, policy: Array, cap: int) -> Array:
    """The values of 2n steps are those of n, and n more from wherever these lead."""
    size, weight = model.states, policy.ravel()[model.pair] * backup_of(model).onward * gamma
    cells = model.pair // model.actions * size + model.next_state
    moves = np.bincount(cells, weight, size * size).reshape(size, size)
    stretch, values = (policy * model.mean_reward).sum(axis=1), np.zeros(size)
    for bit in reversed(f"{cap:b}"):
        if bit == "1":
            values = stretch + moves @ values
        stretch, moves = stretch + moves @ stretch, moves @ moves
        moves[moves < 1e-100] = 0.0  # subnormal numbers are slow
    return values


def capped_values(model: Model, gamma: float, policy: Array, cap: int) -> Array:
    """Once each step adds gamma times what the last one did, the remaining steps are a geometric sum."""
    work, left, copies = np.zeros((3, model.states)), cap, alone(backup_of(model))
    policy = np.array(policy, float)
    small = model.states <= _DENSE_STATES
    while left:
        stop_if_asked()
        most = _PATIENCE if small else _OUTCOMES_A_SLICE // len(model.reward) + 1
        made = _add_steps(copies, float(gamma), policy, work, min(left, most))
        left -= abs(made)
        if made < 0:
            return work[0] + work[1] * (left if gamma == 1 else gamma * (1 - gamma**left) / (1 - gamma))
        if small and left:
            return _by_squaring(model, gamma, policy, cap)
    return work[0]
