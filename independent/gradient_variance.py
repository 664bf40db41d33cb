"""The squared error of each policy gradient estimator, at the uniform policy of a random problem with horizon 10."""

import numpy as np
from common import rng, show

STATES, ACTIONS, HORIZON = 5, 3, 10

# The problem is data: these are the draws that define `random_mdp` with seed 0.
maker, shape = np.random.default_rng(0), (STATES, ACTIONS, 3)
maker.integers(ACTIONS, ACTIONS + 1, (STATES, 1, 1))
following = maker.integers(STATES, size=shape, dtype=np.int32)
chance, reward = maker.dirichlet(np.ones(3), shape[:2]), maker.random(shape)

q, v = np.zeros((HORIZON, STATES, ACTIONS)), np.zeros((HORIZON + 1, STATES))
for time in reversed(range(HORIZON)):
    q[time] = (chance * (reward + v[time + 1][following])).sum(axis=-1)
    v[time] = q[time].mean(axis=-1)
advantage, visits = q - v[:-1, :, None], np.full((HORIZON, STATES), 1 / STATES)
for time in range(1, HORIZON):
    visits[time] = (
        np.bincount(following.ravel(), (visits[time - 1, :, None, None] * chance).ravel(), STATES) / ACTIONS
    )
gradient = visits[..., None] * advantage / ACTIONS


def trajectories(*size):
    """States, actions and rewards to go, with time as the last axis."""
    state, steps = rng.integers(STATES, size=size), []
    for _ in range(HORIZON):
        action = rng.integers(ACTIONS, size=size)
        outcome = (rng.random((*size, 1)) > chance[state, action].cumsum(axis=-1)).sum(axis=-1)
        steps.append((state, action, reward[state, action, outcome]))
        state = following[state, action, outcome]
    states, actions, rewards = (np.stack(part, axis=-1) for part in zip(*steps))
    return states, actions, rewards[..., ::-1].cumsum(axis=-1)[..., ::-1]


GROUPS, times = 4000, np.arange(HORIZON)
state, action, to_go = trajectories(GROUPS, 100)
seen, _, returns = trajectories(GROUPS, 200)  # each group fits its own baseline, on other trajectories
fitted = np.stack(
    [(returns * (seen == s)).sum(1) / np.maximum((seen == s).sum(1), 1) for s in range(STATES)], -1
)
taken = np.eye(ACTIONS)[action]
estimators = {
    "Whole return": (to_go[..., :1], taken - 1 / ACTIONS),
    "Reward to go": (to_go, taken - 1 / ACTIONS),
    "Q": (q[times, state, action], taken - 1 / ACTIONS),
    "Minus a baseline": (to_go - fitted[np.arange(GROUPS)[:, None, None], times, state], taken - 1 / ACTIONS),
    "Advantage": (advantage[times, state, action], taken - 1 / ACTIONS),
    "Log-linear": (advantage[times, state, action], taken),
}
for name, (psi, direction) in estimators.items():
    squares = (
        (psi**2 * (direction**2).sum(axis=-1)).sum(axis=-1).mean(axis=-1)
    )  # each step has its own weights
    show(f"{name}, one trajectory (divide by N for more)", squares - (gradient**2).sum())
