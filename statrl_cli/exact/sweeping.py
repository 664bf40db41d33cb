"""Where sweeps of the Bellman backup may start, and when they may stop."""

import sys

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import Model
from statrl_cli.exact.backup import chain_of
from statrl_cli.exact.ending import lasting, next_towards
from statrl_cli.exact.solvers import evaluate, first_actions, rounding
from statrl_cli.exact.truth import Truth

SHARE_OF_A_REWARD = 1e-9
_ROUNDING = 4e-15


def first_values(truth: Truth) -> Array:
    """0, unless sweeps from there might miss the optimal values.

    At gamma 1, a loop that is as good as leaving it keeps for ever any value that is too high, such as a
    gain whose cost lies a sweep further on. A real policy's values are never too high.
    """
    model, rewards = truth.model, truth.model.mean_reward
    if truth.gamma == 1 and not model.horizon and model.gains_and_loses:
        values = truth.optimal_values
        loops = lasting(model, truth.optimal_action_values >= values[:, None] - rounding(values))
        earning = next_towards(chain_of(model, truth.uniform_policy)[0], np.abs(rewards).sum(axis=1) > 0) >= 0
        if loops[earning].any():
            return evaluate(model, 1.0, model.policy_taking(first_actions(model, 1.0)))
    return np.zeros(model.states)


class Settling:
    """Follows the largest change of each sweep, and says when the values are within `tolerance` of their limit.

    At gamma 1 no change bounds the error, so it allows for episodes of a thousand steps.
    """

    def __init__(self, model: Model, gamma: float, tolerance: float | None) -> None:
        tolerance = tolerance or SHARE_OF_A_REWARD * model.smallest_reward
        self._gamma, self._wanted = gamma, tolerance * (1 - gamma if gamma < 1 else 1e-3)
        self._last = sys.float_info.max

    def __call__(self, change: float, values: Array) -> bool:
        last, self._last = self._last, min(change, self._gamma * self._last)  # any excess is rounding
        stalled = self._gamma == 1 and change >= last and change <= _ROUNDING * np.abs(values).max()
        return bool(self._last <= self._wanted or stalled)
