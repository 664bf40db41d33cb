"""Exact values for two experiments: soft policies on the cliff, and softmax ascent on the chain."""

import numpy as np

# The cliff: value iteration in which one action in ten is random.
row, column = np.divmod(np.arange(48), 12)
to = np.clip(row[:, None] + [-1, 0, 1, 0], 0, 3) * 12 + np.clip(column[:, None] + [0, 1, 0, -1], 0, 11)
falls, q = (to > 36) & (to < 47), np.zeros((48, 4))
for _ in range(2000):
    v = 0.9 * q.max(axis=1) + 0.1 * q.mean(axis=1)
    q = np.where(falls, -100 + v[36], -1 + v[to] * (to != 47))
print(f"cliff_off_policy, the start's best Q under epsilon 0.1: {q[36].max():.6f}")

# The chain: V* less the value of each policy of gradient ascent with step size 1.
state = np.arange(20)
left, right = np.eye(20)[np.maximum(state - 1, 0)], np.eye(20)[np.minimum(state + 1, 19)]
moves, reward = np.stack([0.9 * left + 0.1 * right, 0.1 * left + 0.9 * right], 1), np.isin(state, [0, 19])
best, theta = np.zeros(20), np.zeros((20, 2))
for _ in range(500):
    best = reward + 0.9 * (moves @ best).max(axis=1)
for iteration in range(301):
    pi = np.exp(theta) / np.exp(theta).sum(axis=1, keepdims=True)
    visits = np.linalg.inv(np.eye(20) - 0.9 * (pi[..., None] * moves).sum(axis=1))
    v = visits @ reward
    if iteration in (1, 10, 100, 300):
        print(f"performance_difference, iteration {iteration}: {(best - v).mean():.6f}")
    theta += visits.mean(axis=0)[:, None] * pi * ((reward - v)[:, None] + 0.9 * moves @ v)
