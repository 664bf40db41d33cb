"""Softmax exploration."""

import numpy as np

from statrl_cli.approx.function import RowSource
from statrl_cli.approx.row import Row
from statrl_cli.core.arrays import Array
from statrl_cli.core.parameters import Rate
from statrl_cli.core.registry import register
from statrl_cli.kernel.random import Random
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context
from statrl_cli.policies.exploration import Explorer
from statrl_cli.policies.schedules import Schedule, step_size

COLDEST = 1e-300  # stands for 0, where only the best actions are left


class Boltzmann(Explorer):
    temperature: Schedule
    chances: Array

    def policy(self, row: Row, temperature: float) -> Row:
        return row.softmax(max(temperature, COLDEST), self.chances)

    def choose(self, state: State, rng: Random) -> int:
        return self.policy(self.q.values(state), self.temperature.use_in(state)).draw(rng.uniform())

    def expectation(self, state: State) -> float:
        row, total = self.q.values(state), 0.0
        policy = self.policy(row, self.temperature.peek(state, 0))
        for action in range(row.width):
            total += policy.at(action) * row.at(action) if policy.at(action) > 0.0 else 0.0
        return total


@register("exploration")
def softmax(context: Context, q: RowSource, temperature: Rate = 1.0) -> Boltzmann:
    """Better actions are likelier.

        pi(a | s) = exp(Q(s, a) / temperature) / sum_b exp(Q(s, b) / temperature)

    Parameters:
        temperature: a number or a schedule, in the units of the rewards; 0 is greedy
    """
    return Boltzmann(q, step_size(context, temperature), np.zeros(context.problem.action_count))
