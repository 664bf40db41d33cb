"""The share of runs that go left from A, in Sutton & Barto's Example 6.7 with ten actions in B."""

import numpy as np
from common import epsilon_greedy, rng, show

RUNS, ALPHA, EPSILON = 400_000, 0.1, 0.1

for name, tables in (("Q-learning", 1), ("Double Q-learning", 2)):
    left, b = np.zeros((tables, RUNS)), np.zeros((tables, RUNS, 10))  # going right is always worth 0
    for episode in range(1, 301):
        went_left = epsilon_greedy(np.column_stack([left.sum(axis=0), np.zeros(RUNS)]), EPSILON) == 0
        if episode in (3, 10, 20, 25, 50, 100, 150, 200, 300):
            show(f"{name}, episode {episode}", went_left)
        run = np.flatnonzero(went_left)
        own = rng.integers(tables, size=len(run))
        target = b[tables - 1 - own, run, b[own, run].argmax(axis=1)]  # the first of tied actions
        left[own, run] += ALPHA * (target - left[own, run])
        action, own = epsilon_greedy(b[:, run].sum(axis=0), EPSILON), rng.integers(tables, size=len(run))
        b[own, run, action] += ALPHA * (rng.normal(-0.1, 1, len(run)) - b[own, run, action])
