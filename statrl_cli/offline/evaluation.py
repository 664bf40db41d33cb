"""Fitted policy evaluation. A policy of None is the one that made the data."""

from collections.abc import Callable, Iterator

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Choice
from statrl_cli.experience.returns import log_ratios_to_go, sums_to_go
from statrl_cli.experience.transitions import Transitions
from statrl_cli.learning.context import Context
from statrl_cli.offline.coverage import Bound, Coverage, ValuesOf
from statrl_cli.offline.log import Log
from statrl_cli.offline.method import Method, Round, last, method_of
from statrl_cli.policies.batched import Policy

WIDEST_LOG_RATIO = 300  # keeps weights, and their squares, within floating point


def value_under(
    policy: Policy | None, coverage: Coverage, states: Array, unseen_as: Bound | None
) -> ValuesOf:
    """How a fit's outputs at these states give their values."""
    chances = policy(states) if policy and coverage.by_action else coverage.frequencies(states)
    return coverage.mean_value(states, chances, unseen_as)


def evaluate_iteratively(
    method: Method,
    coverage: Coverage,
    policy: Policy | None,
    unseen_as: Bound | None,
    rng: np.random.Generator,
    start: Array | None = None,
    rounds: int | None = None,
) -> Iterator[Round]:
    """Each round regresses r + gamma V_k(s') on s, or r + gamma sum_a' pi(a' | s') Q_k(s', a') on (s, a)."""
    sample, gamma = coverage.sample, method.context.gamma
    value = value_under(policy, coverage, sample.states, unseen_as)

    def targets(q: Array) -> Array:
        return sample.backup(gamma, value(q))

    if method.solves:
        start, rounds = method.fixed_point(sample, targets, rng), 1
    return method.iterate(coverage, targets, rng, start, rounds)


def evaluate_directly(
    method: Method, log: Log, policy: Policy | None, rng: np.random.Generator, weight: Array | None = None
) -> Round:
    """Regresses each move's return on s, or on (s, a).

    For another policy than the data's, a return counts by the product of pi / b over the moves after it.
    """
    moves = log.transitions
    returns = sums_to_go(moves, moves.reward, method.context.gamma)
    if policy is not None:
        assert log.action_probability is not None
        later = np.where(
            moves.last, 0.0, np.roll(log_ratios_to_go(moves, policy, log.action_probability), -1)
        )
        kept = later > -np.inf
        ratio = np.exp(later[kept].clip(-WIDEST_LOG_RATIO, WIDEST_LOG_RATIO))
        moves, returns, weight = (
            moves.take(kept),
            returns[kept],
            ratio if weight is None else ratio * weight[kept],
        )
    coverage = method.coverage(method.layout(moves), weight)
    targets = coverage.sample.mean(returns)
    return last(method.iterate(coverage, lambda q: targets, rng))


def fit_state_values(
    context: Context, regressor: Choice, transitions: Transitions, rng: np.random.Generator
) -> Callable[[Array], Array]:
    """V of the policy that made these episodes, by the direct fit."""
    method = method_of(context, regressor, by_action=False)
    fit = evaluate_directly(method, Log(transitions), None, rng).fit
    return lambda states: method.predict(fit, states)[:, 0]
