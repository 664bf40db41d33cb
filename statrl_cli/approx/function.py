"""The one interface of tables, linear functions and networks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statrl_cli.approx.row import Row
from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Choice
from statrl_cli.envs.problem import AllActions
from statrl_cli.kernel.contract import Alarm
from statrl_cli.kernel.part import Fixed, Part, fixed_if_small
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context


@dataclass(frozen=True)
class Outputs:
    """What a function is built to give."""

    count: int
    by_action: bool  # one output an action, so that those a state lacks are -inf
    deferred: bool = False  # gradients pile up, and the weights move only in `apply`


class Function(Part):
    weights: Array
    sink: Array  # where gradients are added: the weights themselves, or the optimizer's own array
    optimizer: Any
    alarm: Alarm
    width: int
    uneven: int

    def prepare(self, rng: Random) -> None:
        """Draw the initial weights, if they are random."""

    def glimpse(self, state: State) -> None:
        """Get ready to be asked about this state."""

    def values(self, state: State) -> Row:
        raise NotImplementedError

    def value(self, state: State, action: int) -> float:
        return self.values(state).at(action)

    def add_gradient(self, state: State, action: int, scale: float) -> None:
        """sink += scale * grad f(state, action)."""
        raise NotImplementedError

    def add_gradients(self, state: State, scales: Array) -> None:
        """The same for every output at once, each with its own scale."""
        for action in range(self.width):
            if scales[action] != 0.0:
                self.add_gradient(state, action, scales[action])

    def apply(self, alpha: float) -> None:
        """Let the optimizer move the weights by what has been added."""
        self.optimizer.apply(self.weights, self.sink, alpha)

    def move_towards(self, state: State, action: int, target: float, alpha: float) -> None:
        """w += alpha * (target - f(state, action)) * grad f(state, action)."""
        estimate = self.value(state, action)
        step = self.optimizer.scale(alpha) * (target - estimate)
        self.add_gradient(state, action, step)
        self.apply(alpha)
        self.alarm.check(estimate + step)

    def listed_weights(self, stacked: Any) -> Array:
        """The weights as users read them, a row a run. `stacked` gives all runs' copies of an array."""
        return np.array(stacked(self.weights), float)


class StateValues(Part):
    """A function with one output, in the words of V."""

    function: Function

    def prepare(self, rng: Random) -> None:
        self.function.prepare(rng)

    def value(self, state: State) -> float:
        return self.function.value(state, 0)

    def move_towards(self, state: State, target: float, alpha: float) -> None:
        self.function.move_towards(state, 0, target, alpha)


def action_values(context: Context, value: Choice) -> Function:
    """Q, from an agent's `value` parameter."""
    return value.build(context, Outputs(context.problem.action_count, by_action=True))


def state_values(context: Context, value: Choice) -> StateValues:
    """V, from an agent's `value` parameter."""
    return StateValues(value.build(context, Outputs(1, by_action=False)))


def common_fields(
    context: Context, outputs: Outputs, weights: Array, optimizer: Any
) -> tuple[Array, Array, Any, Alarm, int, int]:
    """The fields that every Function begins with."""
    sink = weights if optimizer.in_place() else np.zeros_like(weights)
    uneven = Fixed(outputs.by_action and context.problem.uneven)
    return weights, sink, optimizer, context.alarm, fixed_if_small(outputs.count), uneven


def action_set(context: Context, outputs: Outputs) -> Any:
    return context.problem.available if outputs.by_action else AllActions(0)
