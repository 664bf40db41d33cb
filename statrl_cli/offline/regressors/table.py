"""Least squares with a number for each state and action, which is the mean of its targets."""

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Number
from statrl_cli.core.registry import register
from statrl_cli.learning.context import Context, check_memory
from statrl_cli.offline.regression import Fit, Points, Refit, Regressor, RegressorFor


class TableRegressor(Regressor):
    exact, generalises, cost = True, False, 1.0

    def __init__(self, states: int, width: int, initial: float) -> None:
        check_memory("the table", 4 * states * width)
        self.states, self.width, self.initial = states, width, initial

    def first_guess(self, states: Array) -> Array:
        return np.full((len(states), self.width), self.initial)

    def prepare(self, points: Points, rng: np.random.Generator) -> Refit:
        cell, size = points.action.astype(np.int64) * self.states + points.state, self.width * self.states
        totals = np.bincount(cell, points.weight, size)
        share, unseen = points.weight / totals[cell], np.where(totals > 0, 0.0, self.initial)

        def refit(targets: Array) -> Fit:
            means = (np.bincount(cell, share * targets, size) + unseen).reshape(self.width, self.states)
            return Fit(lambda states: means.take(states, axis=1).T)

        return refit


@register("regressor")
def table(context: Context, initial: Number = 0.0) -> RegressorFor:
    """The mean target of each state and action.

    Parameters:
        initial: the estimate before the first round, and where there is no data
    """
    if not context.problem.listed:
        raise InputError(
            "a table needs states that can be listed; use {type: linear}, {type: mlp} or {type: extra_trees}"
        )
    return lambda outputs: TableRegressor(context.problem.state_count, outputs.count, float(initial))
