"""What the least-squares methods share: they see a move as two feature vectors."""

from dataclasses import replace

from statrl_cli.agents.prediction import Prediction
from statrl_cli.approx.features import Features, FeatureVector
from statrl_cli.approx.function import StateValues
from statrl_cli.approx.linear import Linear
from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.kernel.contract import Offer
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import check_memory


class LeastSquares(Prediction):
    features: Features

    def learn(self, x: FeatureVector, next_x: FeatureVector, reward: float, gamma: float, rho: float) -> None:
        raise NotImplementedError

    def x(self, state: State) -> FeatureVector:
        return FeatureVector(self.features, self.features.locate(state))

    def step(self, state: State, action: Action, reward: float, next_state: State) -> Action:
        self.learn(
            self.x(state), self.x(next_state), reward, self.gamma, self.importance.ratio(state, action)
        )
        return self.choose(next_state)

    def finish(self, state: State, action: Action, reward: float) -> None:
        x = self.x(state)  # the end has no features, which a gamma of 0 stands for
        self.learn(x, x, reward, 0.0, self.importance.ratio(state, action))


class SolvedWhenLookedAt(LeastSquares):
    a: Array
    b: Array

    def solve(self, a: Array, b: Array) -> Array:
        """Plain Python: the weights from A and b, each with a first axis for the run."""
        raise NotImplementedError

    def declare(self) -> Offer:
        return replace(
            Prediction.declare(self), solve=lambda stacked: self.solve(stacked(self.a), stacked(self.b))
        )


class KeptSolved(LeastSquares):
    w: Array  # those of v

    def add_to_weight(self, i: int, change: float) -> None:
        self.w[i] += change
        self.v.function.alarm.check(self.w[i])


def linear_features(v: StateValues) -> Features:
    function = v.function
    if not isinstance(function, Linear) or function.weights.any():
        raise InputError("must be linear, with no initial weights; one_hot features give a table", ("value",))
    check_memory("the least-squares matrix", 4 * len(function.weights) ** 2)
    return function.features
