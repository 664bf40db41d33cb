"""A known model as a generative one, which can be asked for outcomes of any state and action."""

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import Model


def drawn_counts(model: Model, samples: int, rng: np.random.Generator) -> Array:
    """How often each outcome comes up in so many draws for each pair."""
    counts = np.zeros(len(model.probability))
    for size in np.unique(model.counts[model.counts > 0]):
        rows = model.first[:-1][model.counts == size, None] + np.arange(size)
        chances = model.probability[rows]
        counts[rows] = rng.multinomial(samples, chances / chances.sum(axis=1, keepdims=True))
    return counts


def drawn_rewards(model: Model, counts: Array, rng: np.random.Generator) -> Array:
    """Each outcome's mean reward over the times that it came up."""
    if model.noise is None:
        return model.reward
    return model.reward + model.noise * rng.normal(size=len(counts)) / np.sqrt(np.maximum(counts, 1))
