"""What an off-policy estimator is, and what it is given."""

import copy
from typing import Protocol, Self

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.registry import REQUIRED, Choice, components
from statrl_cli.experience.returns import log_ratios, sums_so_far
from statrl_cli.learning.context import Context
from statrl_cli.offline.dataset import WIDEST_LOG_RATIO, Dataset
from statrl_cli.offline.fitted import Fitted
from statrl_cli.offline.pairs import Pairs
from statrl_cli.policies.batched import Policy


def _exp(log_ratio: Array) -> Array:
    return np.exp(np.minimum(log_ratio, WIDEST_LOG_RATIO))


class Episodes:
    """Logged episodes, as they bear on a policy pi. The bootstrap changes `weight`, and the fit behind `q`.

    By move, in episodes from first to last:
        moves: the columns state, action, reward, next_state, terminated and time
        discount: gamma^t
        ratio: pi(a_t | s_t) / b(a_t | s_t)
        ratio_so_far: its product over the episode, up to and with this move
        q, v: the fitted Q(s_t, a_t) and V(s_t) of pi
    By episode:
        returns: the discounted sum of rewards
        rho: the product of all its ratios; NaN if pi would have produced none of the episodes
        relative_rho: rho over the largest, which does not underflow in long episodes
        weight: how much it counts; `mean` applies it
    """

    def __init__(self, data: Dataset, policy: Policy, fitted: Fitted) -> None:
        assert data.log.action_probability is not None
        self.moves = moves = data.log.transitions
        self._policy, self._fitted, self.firsts = policy, fitted, np.flatnonzero(moves.time == 0)
        log_ratio = log_ratios(moves, policy, data.fitting.regressor.width, data.log.action_probability)
        log_rho = self.total(log_ratio)
        log_rho = log_rho if log_rho.max() > -np.inf else np.full(len(log_rho), np.nan)
        self.rho, self.relative_rho = _exp(log_rho), np.exp(log_rho - log_rho.max())
        self.discount, self.ratio = data.gamma**moves.time, _exp(log_ratio)
        self.returns, self.weight = data.returns()[self.firsts], np.ones(len(self.firsts))
        self.ratio_so_far = _exp(sums_so_far(moves, log_ratio))

    def resampled(self, row_weight: Array, fitted: Fitted) -> Self:
        other = copy.copy(self)
        other.weight, other._fitted = row_weight[self.firsts], fitted
        return other

    def total(self, by_move: Array) -> Array:
        """Each episode's sum."""
        return np.add.reduceat(by_move, self.firsts)

    def mean(self, by_episode: Array) -> float:
        return float(self.weight @ by_episode / self.weight.sum())

    @property
    def q(self) -> Array:
        moves, regressor = self.moves, self._fitted.data.fitting.regressor
        assert self._fitted.fit
        order, q = np.argsort(moves.action, kind="stable"), np.empty(len(moves))
        taken = Pairs(moves.state, order, moves.action[order].astype(np.int64), regressor.width)
        q[order] = regressor.reader(taken)(self._fitted.fit)
        return q

    @property
    def v(self) -> Array:
        return self._fitted.at(self.moves.state).under(self._policy)

    @property
    def effective(self) -> float:
        """How many episodes they are worth: (sum rho)^2 / sum rho^2."""
        return float(np.nan_to_num(self.relative_rho.sum() ** 2 / (self.relative_rho @ self.relative_rho)))


class Estimator(Protocol):
    """What the builder of an estimator returns."""

    def __call__(self, episodes: Episodes, /) -> float:
        """The policy's value at the start."""


def estimators_of(context: Context) -> dict[str, Estimator]:
    """Every one that is registered, by the name of its row."""
    for name, component in components["estimator"].items():
        if any(parameter.default is REQUIRED for parameter in component.parameters.values()):
            raise InputError(f"every parameter of the estimator '{name}' needs a default")
    return {
        name: _checked(name, Choice("estimator", name, {}).build(context)) for name in components["estimator"]
    }


def _checked(name: str, estimator: Estimator) -> Estimator:
    def estimate(episodes: Episodes) -> float:
        if np.ndim(value := estimator(episodes)):
            raise InputError(f"the estimator '{name}' must give one number; end with episodes.mean(...)")
        return value

    return estimate
