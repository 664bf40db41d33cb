"""Small awkward problems, and their answers worked out with dense arrays and brute force."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from hypothesis import strategies as st

from statrl_cli.envs.horizon import with_horizon
from statrl_cli.envs.model import Model
from statrl_cli.envs.problem import finite_problem

# Few and often 0, so that ties and free loops are common. 0.1 + 0.2 - 0.3 is 0 only up to rounding.
REWARDS = [0.0, 0.0, 0.0, 0.0, -1.0, -1.0, 1.0, -2.0, 0.1, 0.2, -0.3]
CHANCES = [(1.0,), (1.0,), (0.5, 0.5), (0.1, 0.9), (1 / 3, 1 / 3, 1 / 3)]


@dataclass(frozen=True)
class Mdp:
    """Rows of state, action, next state, probability, reward and terminated. The last state has no actions."""

    states: int
    actions: int
    rows: tuple
    gamma: float
    horizon: int | None = None
    cap: int | None = None
    start: int = 0

    def problem(self):
        model = Model.from_rows((self.states, self.actions), self.start, self.rows)
        problem = finite_problem(model, gamma=self.gamma)
        return replace(with_horizon(problem, self.horizon) if self.horizon else problem, max_steps=self.cap)

    def scaled(self, factor):
        return replace(self, rows=tuple((*row[:4], row[4] * factor, row[5]) for row in self.rows))

    def reordered(self, states, actions):
        """State s becomes states[s], and likewise for actions."""
        rows = tuple((states[s], actions[a], states[t], *rest) for s, a, t, *rest in reversed(self.rows))
        return replace(self, rows=rows, start=states[self.start])

    def dense(self):
        """The chances of going on, the mean rewards, and which actions exist."""
        onward, reward = (
            np.zeros((self.states, self.actions, self.states)),
            np.zeros((self.states, self.actions)),
        )
        allowed = np.zeros(reward.shape, bool)
        for state, action, next_state, chance, paid, terminated in self.rows:
            onward[state, action, next_state] += chance * (not terminated)
            reward[state, action] += chance * paid
            allowed[state, action] = True
        return onward, reward, allowed

    def best_within(self, steps, gamma, epsilon=0.0):
        """By backward induction, from the start."""
        (onward, reward, allowed), values = self.dense(), np.zeros(self.states)
        for _ in range(steps):
            q = reward + gamma * onward @ values
            best, mean = np.where(allowed, q, -1e300).max(axis=1), q.sum(axis=1) / allowed.sum(axis=1).clip(1)
            values = np.where(allowed.any(axis=1), (1 - epsilon) * best + epsilon * mean, 0)
        return values[self.start]

    def chain(self, policy):
        onward, reward, _ = self.dense()
        return np.einsum("sa,sat->st", policy, onward), (policy * reward).sum(axis=1)

    def deterministic_policies(self):
        allowed = self.dense()[2]
        for chosen in itertools.product(*(np.flatnonzero(row) if row.any() else [0] for row in allowed)):
            yield np.eye(self.actions)[list(chosen)] * allowed

    def values(self, policy):
        """The sum of 2^30 steps, with NaN where rewards are still being paid by then."""
        moves, reward = self.chain(policy)
        moves, values = self.gamma * moves, reward
        for _ in range(30):
            values, moves = values + moves @ values, moves @ moves
        return np.where(moves @ np.abs(reward) < 1e-13, values, np.nan)

    def chance_of_no_end(self, policy):
        return np.linalg.matrix_power(self.chain(policy)[0], 2**30)[self.start].sum()


@st.composite
def mdps(draw, gammas=(1.0, 1.0, 0.9, 0.5, 0.0), horizons=(None, None, None, 1, 4), caps=(None, 1, 3, 200)):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    acting, actions, rows = int(rng.integers(1, 5)), int(rng.integers(2, 4)), []
    for state in range(acting):
        for action in rng.permutation(actions)[: rng.integers(1, actions + 1)].tolist():
            reward = float(rng.choice(REWARDS))
            for chance in CHANCES[rng.integers(len(CHANCES))]:
                next_state = int(rng.integers(acting + 1))
                paid = reward if rng.random() < 0.8 else float(rng.choice(REWARDS))
                rows.append((state, action, next_state, chance, paid, next_state == acting))
    settings = (draw(st.sampled_from(options)) for options in (gammas, horizons, caps))
    return Mdp(acting + 1, actions, tuple(rows), *settings)
