"""A round's fit, read as values and a policy in any state."""

import functools
from dataclasses import dataclass

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.learning.choosing import evenly
from statrl_cli.offline.coverage import Bound, Coverage, ValuesOf
from statrl_cli.offline.evaluation import value_under
from statrl_cli.offline.log import Log
from statrl_cli.offline.method import Method, Round
from statrl_cli.policies.batched import Policy


@dataclass(frozen=True)
class Reading:
    """Of an evaluation of `policy`, in which an unseen pair counted as `unseen_as`."""

    method: Method
    log: Log
    round: Round
    policy: Policy | None
    unseen_as: Bound | None
    direct: bool = False

    @functools.cached_property
    def coverage(self) -> Coverage:
        """Of all the rows. A direct fit for another policy has left out some, and weighted the rest."""
        if self.direct and self.log.action_probability is not None:
            return self.method.coverage(self.method.layout(self.log.transitions))
        return self.round.coverage

    def _value(self, states: Array) -> ValuesOf:
        return value_under(self.policy, self.round.coverage, states, self.unseen_as)

    def values(self, states: Array) -> Array:
        return self._value(states)(self.method.predict(self.round.fit, states))

    def _shown(self, states: Array) -> Array:
        return self.round.coverage.usable(states, self.method.avoid and not self.method.regressor.generalises)

    def action_values(self, states: Array) -> Array:
        return np.where(self._shown(states), self.method.predict(self.round.fit, states), -np.inf)

    def start_value(self, row_weight: Array | None = None) -> float:
        """The mean value of the model's starts if it is known, or else of the episodes' first states."""
        problem, moves = self.method.context.problem, self.log.transitions
        if problem.model is not None:
            chances = problem.model.start
        else:
            firsts = np.flatnonzero(moves.time == 0)
            weight = None if row_weight is None else row_weight[firsts]
            if not problem.listed:
                return float(np.average(self.values(moves.state[firsts]), weights=weight))
            chances = np.bincount(moves.state[firsts], weight)
        starts = np.flatnonzero(chances)
        return float(np.average(self.values(starts), weights=chances[starts]))


class GreedyReading(Reading):
    """Of a control method, whose `policy` is the greedy one."""

    def _value(self, states: Array) -> ValuesOf:
        return self.round.coverage.best_value(states, self.method.avoid)

    def _shown(self, states: Array) -> Array:
        return self.round.coverage.usable(states, self.method.avoid)


def greedy_policy(method: Method, latest: Round, otherwise: Policy | None = None) -> Policy:
    """Greedy on a fit. Where no action is usable, it follows `otherwise`, or else chooses at random."""

    def policy(states: Array) -> Array:
        chances = latest.coverage.greedy(states, method.predict(latest.fit, states), method.avoid)
        lost = ~chances.any(axis=1)
        if lost.any():
            chances[lost] = (
                otherwise(states[lost]) if otherwise else evenly(latest.coverage.allowed(states[lost]))
            )
        return chances

    return policy


def greedy_reading(
    method: Method, log: Log, latest: Round, policy: Policy | None = None, direct: bool = False
) -> GreedyReading:
    return GreedyReading(
        method,
        log,
        latest,
        policy or greedy_policy(method, latest),
        "worst" if method.avoid else None,
        direct,
    )
