"""The RMS error of LSTD(0) over the 13 states of Boyan's chain."""

import numpy as np
from common import rng, show

RUNS, RIDGES = 20_000, (1e-6, 0.1, 10)
STATES = np.arange(13)
FEATURES = np.maximum(0, 1 - np.abs(STATES[:, None] - [12, 8, 4, 0]) / 4)

a, b, done = np.zeros((RUNS, 4, 4)), np.zeros((RUNS, 4)), 0
for episodes in (1, 10, 100, 1000):
    visits = np.zeros((13, RUNS), int)
    visits[12] = episodes - done
    for state in range(12, 0, -1):  # every step goes down, so the counts can be drawn state by state
        short = rng.binomial(visits[state], 0.5) if state > 1 else visits[state]
        for following, count in ((state - 1, short), (max(state - 2, 0), visits[state] - short)):
            visits[following] += count
            a += count[:, None, None] * np.outer(FEATURES[state], FEATURES[state] - FEATURES[following])
            b += np.outer(count, FEATURES[state]) * (-3 if state > 1 else -2)
    a += visits[0][:, None, None] * np.outer(FEATURES[0], FEATURES[0])  # state 0 ends it with nothing
    done = episodes
    for ridge in RIDGES:
        values = np.linalg.solve(a + ridge * np.eye(4), b[..., None])[..., 0] @ FEATURES.T
        show(f"Ridge {ridge}, episode {episodes}", np.sqrt(np.mean((values + 2 * STATES) ** 2, axis=1)))
