"""Policies as arrays, whose last axis is the action."""

import functools

import numpy as np

from statrl_cli.core.arrays import Array

TIE_TOLERANCE = 1e-9


def _largest(action_values: Array) -> Array:
    """The max over actions, column by column, since NumPy is slow along a short last axis."""
    return np.asarray(functools.reduce(np.maximum, np.moveaxis(action_values, -1, 0)))


def best_actions(action_values: Array) -> Array:
    """Which actions tie for the best, up to rounding. One that is not allowed is worth -inf."""
    best = _largest(action_values)[..., None]
    with np.errstate(invalid="ignore"):
        return (action_values >= best - TIE_TOLERANCE * np.abs(best)) & (action_values > -np.inf)


def evenly(chosen: Array) -> Array:
    """The policy that spreads its chances evenly over the chosen actions."""
    return chosen / np.maximum(chosen @ np.ones(chosen.shape[-1]), 1)[..., None]


def softened(policy: Array, allowed: Array, epsilon: float) -> Array:
    return (1 - epsilon) * policy + epsilon * evenly(allowed)


def values_under(action_values: Array, policy: Array | None) -> Array:
    """Action values averaged under a policy, or their best. A state with no action is worth 0."""
    if policy is None:
        return max_over_actions(action_values)
    return (policy * np.where(policy > 0, action_values, 0.0)).sum(axis=-1)


def max_over_actions(action_values: Array) -> Array:
    best = _largest(action_values)
    return np.where(best == -np.inf, 0.0, best)


def restricted(policy: Array, allowed: Array) -> Array:
    """The policy given that it takes an allowed action; where it never would, any of them."""
    possible = policy * allowed
    totals = possible.sum(axis=-1, keepdims=True)
    return np.where(totals > 0, possible / np.where(totals > 0, totals, 1), evenly(allowed))


def drawn(policy: Array, rng: np.random.Generator) -> Array:
    """An action for each row."""
    edges = policy.cumsum(axis=1)
    return (edges > rng.random((len(edges), 1)) * edges[:, -1:]).argmax(axis=1)
