"""Least-squares TD."""

from typing import Any, Literal

import numpy as np

from statrl_cli.agents.prediction import Prediction, prediction_fields
from statrl_cli.approx.features import Features
from statrl_cli.approx.function import state_values
from statrl_cli.approx.linear import Linear
from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import BehaviourPolicy, NonNegative, TargetPolicy, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.store import Action, State
from statrl_cli.learning.context import Context, check_memory


class LeastSquares(Prediction):
    features: Features

    def learn(self, x: int, rho: float, reward: float, gamma: float, next_x: int) -> None:
        """`x` and `next_x` say where the two states' features start."""
        raise NotImplementedError

    def step(self, state: State, action: Action, reward: float, next_state: State) -> Action:
        x, next_x = self.features.locate(state), self.features.locate(next_state)
        self.learn(x, self.importance.ratio(state, action), reward, self.gamma, next_x)
        return self.choose(next_state)

    def finish(self, state: State, action: Action, reward: float) -> None:
        x = self.features.locate(state)
        self.learn(x, self.importance.ratio(state, action), reward, 0.0, x)  # the end has no features


class BatchLstd(LeastSquares):
    a: Array
    b: Array

    def learn(self, x: int, rho: float, reward: float, gamma: float, next_x: int) -> None:
        f = self.features
        for i in range(f.active):
            row, weight = f.index(x + i), rho * f.value(x + i)
            self.b[row] += weight * reward
            for j in range(f.active):
                self.a[row, f.index(x + j)] += weight * f.value(x + j)
                self.a[row, f.index(next_x + j)] -= weight * gamma * f.value(next_x + j)

    def settle(self, stacked: Any) -> None:
        """Solve for the weights of all runs; the engine calls this before it looks at them."""
        a, b = stacked(self.a), stacked(self.b)[..., None]
        stacked(self.v.function.weights)[...] = (np.linalg.pinv(a, rcond=1e-13) @ b)[..., 0]


class IncrementalLstd(LeastSquares):
    inverse: Array  # of A
    left: Array  # A^-1 x
    right: Array  # (x - gamma x')^T A^-1

    def learn(self, x: int, rho: float, reward: float, gamma: float, next_x: int) -> None:
        f, w, size = self.features, self.v.function.weights, len(self.left)
        for i in range(size):
            total = 0.0
            for k in range(f.active):
                total += self.inverse[i, f.index(x + k)] * f.value(x + k)
            self.left[i], self.right[i] = rho * total, 0.0
        error, denominator = reward, 1.0
        for k in range(2 * f.active):
            entry, sign = (x + k, 1.0) if k < f.active else (next_x + k - f.active, -gamma)
            row, difference = f.index(entry), sign * f.value(entry)
            error, denominator = error - difference * w[row], denominator + difference * self.left[row]
            for j in range(size):
                self.right[j] += difference * self.inverse[row, j]
        for i in range(size):
            gain = self.left[i] / denominator
            w[i] += gain * error
            self.v.function.alarm.check(w[i])
            for j in range(size):
                self.inverse[i, j] -= gain * self.right[j]


@register("agent")
def lstd(
    context: Context,
    solve: Literal["batch", "incremental"] = "batch",
    ridge: NonNegative = 0.001,
    policy: TargetPolicy = "uniform",
    behaviour: BehaviourPolicy | None = None,
    value: Value = "linear",
) -> LeastSquares:
    """Solves for the TD fixed point of the data so far, with no step size.

        w = A^-1 b,  A = sum x (x - gamma x')^T + ridge * I,  b = sum R x

    Parameters:
        solve: in O(d^3) whenever the weights are looked at, or by Sherman-Morrison in O(d^2) each step
        ridge: the lecture's epsilon; with 0, the batch solve takes the shortest solution
    """
    v = state_values(context, value)
    if not isinstance(v.function, Linear) or v.function.weights.any():
        raise InputError("must be linear, with no initial weights; one_hot features give a table", ("value",))
    size = len(v.function.weights)
    check_memory("LSTD's matrix", 4 * size**2)
    fields = {**prediction_fields(context, v, policy, behaviour), "features": v.function.features}
    if solve == "batch":
        return BatchLstd(**fields, a=ridge * np.eye(size), b=np.zeros(size))
    if ridge == 0:
        raise InputError("must be above 0, as the incremental solve starts from I / ridge", ("ridge",))
    return IncrementalLstd(**fields, inverse=np.eye(size) / ridge, left=np.zeros(size), right=np.zeros(size))
