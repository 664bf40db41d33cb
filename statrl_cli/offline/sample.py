"""Transitions as a regression sees them.

Rows with the same listed state and action become one point, weighted by their number and aimed at the mean
of their targets. Least squares gives the same answer, and a round then costs nothing for repeated rows.
"""

import functools
import math

import numpy as np
import pandas as pd
from scipy import sparse

from statrl_cli.core.arrays import Array
from statrl_cli.envs.problem import Problem
from statrl_cli.experience.transitions import Transitions
from statrl_cli.offline.regression import Points


class Layout:
    """Which rows share an outcome, and which outcomes a point. For V, `by_action` is false.

    states: all that are acted in or reached. `at` is each point's place among them.
    outcome: of each row. `point` is each outcome's, and `arrival` its place in `states` if it `goes_on`.
    """

    def __init__(self, problem: Problem, moves: Transitions, by_action: bool) -> None:
        self.moves, self.width = moves, problem.action_count if by_action else 1
        action = moves.action if by_action else np.zeros(len(moves), np.int8)
        if problem.listed:
            self._merge(problem.state_count, action)
        else:
            self._keep_apart(action)

    def _merge(self, count: int, action: Array) -> None:
        moves = self.moves
        pair = moves.state.astype(np.int64) * self.width + action
        self.outcome, distinct = pd.factorize(
            pair * (count + 1) + np.where(moves.terminated, count, moves.next_state)
        )
        pair, next_state = np.divmod(distinct, count + 1)
        pairs, self.point = np.unique(pair, return_inverse=True)
        state, self.action = np.divmod(pairs, self.width)
        self.goes_on = next_state < count
        met = np.zeros(count, bool)
        met[state] = met[next_state[self.goes_on]] = True
        place = np.cumsum(met) - 1
        self.states, self.at, self.arrival = (
            np.flatnonzero(met),
            place[state],
            place[next_state[self.goes_on]],
        )

    def _keep_apart(self, action: Array) -> None:
        moves = self.moves
        self.outcome = self.point = self.at = np.arange(len(moves))
        self.action, self.goes_on = action.astype(np.int64), ~moves.terminated
        # Most next states are the next row's state, and need no prediction of their own
        apart = self.goes_on & np.append((moves.next_state[:-1] != moves.state[1:]).any(axis=1), True)
        self.states = np.concatenate([moves.state, moves.next_state[apart]])
        self.arrival = np.where(apart, len(moves) + np.cumsum(apart) - 1, self.at + 1)[self.goes_on]


class Sample:
    """A layout with a weight for each row, 1 unless given."""

    def __init__(self, layout: Layout, row_weight: Array | None = None) -> None:
        self.layout, self.states, self._row_weight = layout, layout.states, row_weight
        self._outcome_weight = np.bincount(layout.outcome, row_weight)
        weight = np.bincount(layout.point, self._outcome_weight)
        self.points = Points(layout.states[layout.at], layout.action, weight)
        self._shares = weight / weight.sum()
        self._cell = layout.action * len(layout.states) + layout.at

    def mean(self, by_row: Array) -> Array:
        """The mean of something over each point's rows."""
        weighted = by_row if self._row_weight is None else by_row * self._row_weight
        return np.bincount(self.layout.point, np.bincount(self.layout.outcome, weighted)) / self.points.weight

    @functools.cached_property
    def reward(self) -> Array:
        return self.mean(self.layout.moves.reward)

    @functools.cached_property
    def onward(self) -> sparse.csr_array:
        """How often each point led to each of `states`. A move that terminated leads nowhere."""
        layout = self.layout
        point = layout.point[layout.goes_on]
        share = self._outcome_weight[layout.goes_on] / self.points.weight[point]
        return sparse.csr_array((share, (point, layout.arrival)), (len(layout.at), len(self.states)))

    def backup(self, gamma: float, values: Array) -> Array:
        """Each point's mean of r + gamma V(s'), given V at `states`."""
        return self.reward + gamma * (self.onward @ values)

    def residual(self, q: Array, targets: Array) -> float:
        """The root mean square, over the rows, of how far a fit's outputs at `states` are from targets."""
        gaps = targets - q.ravel("F").take(self._cell)
        return math.sqrt(self._shares @ (gaps * gaps))
