"""The one interface of everything that can be fitted to targets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from statrl_cli.approx.function import Outputs
from statrl_cli.core.arrays import Array


@dataclass(frozen=True)
class Points:
    """Where a regression has targets, and how much each counts. For V, every action is 0."""

    state: Array
    action: Array
    weight: Array

    def take(self, rows: Any) -> Self:
        return replace(self, state=self.state[rows], action=self.action[rows], weight=self.weight[rows])


@dataclass(frozen=True)
class Fit:
    """A fitted function. `predict` takes what `Regressor.encode` made, and gives a column an output."""

    predict: Callable[[Any], Array]
    weights: Array | None = None


Refit = Callable[[Array], Fit]


class Regressor:
    """Minimises the sum over points of weight * (f(state, action) - target)^2.

    The builder of one returns a function from the `Outputs` that are wanted to the regressor.
    """

    width: int
    exact = False  # the same targets give the same fit, so an iteration can settle
    generalises = True  # it has an opinion where it has no data
    cost = 1e4  # of a fit, for each point, roughly in multiplications
    features: Any = None  # if it is linear

    def encode(self, states: Array) -> Any:
        """States as a fit reads them. Rounds that ask about the same states encode them once."""
        return states

    def first_guess(self, states: Array) -> Array:
        """The function before any fit."""
        return np.zeros((len(states), self.width))

    def prepare(self, points: Points, rng: np.random.Generator) -> Refit:
        """Do all that does not depend on the targets."""
        raise NotImplementedError


RegressorFor = Callable[[Outputs], Regressor]


def rows_by_group(group: Array, count: int) -> list[Array]:
    """The rows of group 0, of group 1, and so on."""
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group, minlength=count))[:-1])
