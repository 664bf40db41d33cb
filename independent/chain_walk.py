"""The plug-in estimator and least-squares policy iteration, on the chain walk of Lagoudakis & Parr."""

import numpy as np
from common import rng, show

GAMMA, FORWARD = 0.9, 0.9


def chain(size, paying):
    """Where each state and action leads if it works and if it slips, and each state's reward."""
    state = np.arange(size)
    ahead = np.clip(state[:, None] + [-1, 1], 0, size - 1)
    return ahead, ahead[:, ::-1], np.isin(state + 1, paying).astype(float)


def optimal_q(ahead, behind, reward, forward):
    q = np.zeros(np.broadcast_shapes(ahead.shape, np.shape(forward)))
    for _ in range(250):
        v = q.max(axis=-1)
        q = reward[:, None] + GAMMA * (forward * v[..., ahead] + (1 - forward) * v[..., behind])
    return q


def policy_iteration(size, paying, steps, basis, runs=1000):
    """For each random walk, the states in which the policy of round 12 is wrong, and the rounds that it needed."""
    ahead, behind, reward = chain(size, paying)
    run, state, counts = np.arange(runs), rng.integers(size, size=runs), np.zeros((runs, size, 2, 2))
    for _ in range(steps):
        action, slipped = rng.integers(2, size=runs), (rng.random(runs) > FORWARD).astype(int)
        counts[run, state, action, slipped] += 1
        state = ahead[state, action ^ slipped]
    features = np.einsum("sf,ab->sabf", basis, np.eye(2)).reshape(size, 2, -1)
    following, policy = np.stack([ahead, behind], axis=-1), np.zeros((runs, size), int)
    seen = (counts.sum(axis=-1)[..., None] * features).reshape(runs, 2 * size, -1)
    rounds = np.ones(runs, int)
    for _ in range(12):
        later = (counts[..., None] * features[following, policy[:, following]]).sum(axis=3)
        a = features.reshape(2 * size, -1).T @ (seen - GAMMA * later.reshape(seen.shape))
        weights = np.linalg.pinv(a) @ (reward.repeat(2) @ seen)[..., None]
        policy, before = np.einsum("saf,rf->rsa", features, weights[..., 0]).argmax(axis=-1), policy
        rounds += (policy != before).any(axis=1)
    best = optimal_q(ahead, behind, reward, FORWARD)
    return (best[np.arange(size), policy] < best.max(axis=1) - 1e-7).sum(axis=1), rounds


model = chain(20, [1, 20])
for samples in (10, 100, 1000, 10_000):
    estimates = optimal_q(*model, rng.binomial(samples, FORWARD, (10_000, 20, 2)) / samples)
    show(f"Plug-in, {samples} samples", np.abs(estimates - optimal_q(*model, FORWARD)).max(axis=(1, 2)))

bumps = np.exp(-((np.arange(50)[:, None] - np.linspace(0, 49, 10)) ** 2) / (2 * 4**2))
regimes = {
    "4 states": (4, [2, 3], 50, np.vander(np.linspace(0, 1, 4), 3)),
    "20 states": (20, [1, 20], 5000, np.vander(np.linspace(0, 1, 20), 5)),
    "50 states": (50, [10, 41], 10_000, np.vander(np.linspace(0, 1, 50), 5)),
    "50 states, Gaussians": (50, [10, 41], 10_000, np.c_[np.ones(50), bumps]),
}
for name, regime in regimes.items():
    wrong, rounds = (np.percentile(counts, [25, 50, 75]) for counts in policy_iteration(*regime))
    print(f"{name}: quartiles of wrong actions {wrong}, and of rounds {rounds}")
