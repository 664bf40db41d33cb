"""Double Q-learning."""

from typing import Any, Literal

import numpy as np

from statrl_cli.agents.td_control import TDControl, td_fields
from statrl_cli.approx.function import Function, action_values
from statrl_cli.approx.row import Row
from statrl_cli.core.arrays import Array
from statrl_cli.core.parameters import Exploration, Rate, Value
from statrl_cli.core.registry import register
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context
from statrl_cli.policies.schedules import Schedule, step_size


class MeanOfTwo(Part):
    first: Function
    second: Function
    row: Array

    def prepare(self, rng: Random) -> None:
        self.first.prepare(rng)
        self.second.prepare(rng)

    def glimpse(self, state: State) -> None:
        pass

    def values(self, state: State) -> Row:
        first, second = self.first.values(state), self.second.values(state)
        for action in range(first.width):
            self.row[action] = 0.5 * (first.at(action) + second.at(action))
        return Row(self.row, 0, first.width, first.uneven)

    def listed_weights(self, stacked: Any) -> Array:
        return 0.5 * (self.first.listed_weights(stacked) + self.second.listed_weights(stacked))


class DoubleQLearning(TDControl):
    second_alpha: Schedule
    random_ties: bool

    def toss(self) -> tuple[Function, Function, Schedule]:
        """The function to update, the one that judges for it, and the former's step size."""
        if self.rng.below(2):
            return self.q.first, self.q.second, self.alpha
        return self.q.second, self.q.first, self.second_alpha

    def step(self, state: State, action: int, reward: float, next_state: State) -> int:
        learner, judge, alpha = self.toss()
        row = learner.values(next_state)
        best_action = row.pick(row.best(), self.rng.halves()[0] if self.random_ties else 0)
        target = reward + self.gamma * judge.value(next_state, best_action)
        learner.move_towards(state, action, target, alpha.use(state, action))
        return self.choose(next_state)

    def finish(self, state: State, action: int, reward: float) -> None:
        learner, _, alpha = self.toss()
        learner.move_towards(state, action, reward, alpha.use(state, action))


@register("agent")
def double_q_learning(
    context: Context,
    alpha: Rate = 0.1,
    epsilon: Exploration = 0.1,
    target_ties: Literal["random", "first"] = "random",
    value: Value = "table",
) -> DoubleQLearning:
    """Q-learning without the maximization bias. It acts on Q1 + Q2, and a coin decides which is Q1.

        Q1(S, A) += alpha * (R + gamma * Q2(S', argmax_a Q1(S', a)) - Q1(S, A))

    Parameters:
        target_ties: which of several best actions the argmax takes
    """
    count = context.problem.action_count
    q = MeanOfTwo(action_values(context, value), action_values(context, value), np.zeros(count))
    fields = td_fields(context, alpha, epsilon, value, q)
    return DoubleQLearning(*fields, step_size(context, alpha, count), target_ties == "random")
