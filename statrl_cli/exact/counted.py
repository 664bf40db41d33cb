"""A model that an online agent counts as it goes, and plans on with the one backup."""

import numpy as np

from statrl_cli.core.arrays import Array, shared
from statrl_cli.exact.backup import Backup
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.random import Random
from statrl_cli.learning.context import Context, check_memory


class CountModel(Part):
    """Every pair has an outcome for each next state, and a last one for the end of the episode."""

    counts: Array  # by state, action and outcome
    rewards: Array  # their sum, by state and action
    backup: Backup  # what `plan` takes to be true
    values: Array

    def observe(self, state: int, action: int, reward: float, next_state: int) -> None:
        """A `next_state` of -1 is the end."""
        self.counts[state, action, next_state] += 1
        self.rewards[state, action] += reward

    def visits(self, state: int, action: int) -> float:
        return self.counts[state, action].sum()

    def believe(self, state: int, action: int, reward: float, prior: float) -> None:
        """Take the pair to pay this, and to move as it has been seen to, with `prior` added to each count."""
        pair, states = state * self.backup.actions + action, len(self.values)
        total = max(self.visits(state, action) + prior * (states + 1), 1e-300)
        for reached in range(states):
            self.backup.onward[pair * states + reached] = (
                self.counts[state, action, reached] + prior
            ) / total
        self.backup.reward[pair] = reward

    def believe_a_draw(self, state: int, action: int, reward: float, prior: float, rng: Random) -> None:
        """The same, with moves drawn from the Dirichlet posterior."""
        pair, states = state * self.backup.actions + action, len(self.values)
        total = rng.gamma(self.counts[state, action, states] + prior)
        for reached in range(states):
            self.backup.onward[pair * states + reached] = rng.gamma(
                self.counts[state, action, reached] + prior
            )
            total += self.backup.onward[pair * states + reached]
        for reached in range(states):
            self.backup.onward[pair * states + reached] /= max(total, 1e-300)
        self.backup.reward[pair] = reward

    def plan(self, gamma: float, tolerance: float, sweeps: int) -> None:
        """Value iteration on what is believed, from the last plan's values."""
        for _ in range(sweeps):
            if self.backup.sweep(gamma, self.values, self.values, True) <= tolerance:
                return

    def action_value(self, state: int, action: int, gamma: float) -> float:
        """-inf for a pair of which nothing is believed."""
        return self.backup.action_value(state * self.backup.actions + action, gamma, self.values)


def count_model(context: Context) -> CountModel:
    states, actions = context.problem.state_count, context.problem.action_count
    check_memory("a count of every move", 3 * states * actions * (states + 1))
    pairs = states * actions
    first, reached = (
        shared(np.arange(pairs + 1) * states, np.uint32),
        shared(np.tile(np.arange(states), pairs), np.uint32),
    )
    backup = Backup(first, reached, np.zeros(pairs * states), np.full(pairs, -np.inf), actions, states)
    return CountModel(
        np.zeros((states, actions, states + 1)), np.zeros((states, actions)), backup, np.zeros(states)
    )
