"""REINFORCE on the short corridor (Sutton & Barto, Figures 13.1 and 13.2), with episodes cut at 1,000 steps."""

import numpy as np
from common import rng, show

CAP = 1000


def right(preference):
    return 0.5 + 0.5 * np.tanh(preference / 2)


def learn(runs, episodes, alpha, critic_alpha=0.0):
    """Yields each episode's lengths. A policy is one number: the weight of right less that of left."""
    preference, baseline = np.full(runs, -2.94), np.zeros(runs)
    for _ in range(episodes):
        run, state, lengths, moves = np.arange(runs), np.zeros(runs, int), np.zeros(runs, int), []
        while len(run) and len(moves) < CAP:
            went_right = rng.random(len(run)) < right(preference[run])
            moves.append((run, went_right))
            lengths[run] += 1
            state = np.maximum(state + np.where(went_right != (state == 1), 1, -1), 0)
            run, state = run[state < 3], state[state < 3]
        for time, (run, went_right) in enumerate(moves):
            error = time - lengths[run] - baseline[run]
            baseline[run] += critic_alpha * error
            preference[run] += 2 * alpha * error * (went_right - right(preference[run]))
        yield lengths


lengths = np.array(list(learn(100_000, 100, 2**-9, 2**-6)))
for last in (20, 50, 100):
    window = -lengths[last - 10 : last].mean(axis=0)
    show(f"With baseline, episodes {last - 9} to {last} (median {np.median(window)})", window)
lengths = np.array(list(learn(40_000, 300, 2**-12)))  # a collapse comes early or never
for last in (50, 100):
    show(f"Alpha 2^-12, episodes {last - 9} to {last}", -lengths[last - 10 : last].mean(axis=0))
show("Alpha 2^-12, share of capped episodes at the end", (lengths[-100:] == CAP).mean(axis=0))
