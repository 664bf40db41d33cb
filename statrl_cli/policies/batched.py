"""Policies as batch learners use them: a function from many states to each action's chance."""

from collections.abc import Callable
from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.envs.problem import Problem
from statrl_cli.kernel.arena import alone
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.store import Store, store_of
from statrl_cli.learning.choosing import drawn
from statrl_cli.policies.fixed import FixedPolicy, ListedPolicy

Policy = Callable[[Array], Array]


@Kernel
def _list_chances(copies: Any, states: Store, chances: Array) -> None:
    policy = copies.at(0)
    for row in range(len(chances)):
        for action in range(chances.shape[1]):
            chances[row, action] = policy.probability(states.get(row), action)


@Kernel
def _list_allowed(copies: Any, states: Store, allowed: Array) -> None:
    available = copies.at(0)
    for row in range(len(allowed)):
        for action in range(allowed.shape[1]):
            allowed[row, action] = available.allows(states.get(row), action)


def _tabulated(kernel: Kernel, part: Any, problem: Problem, states: Array, dtype: type) -> Array:
    table: Array = np.zeros((len(states), problem.action_count), dtype)
    kernel(alone(part), store_of(problem.state_like, states), table)
    return table


def chances_of(problem: Problem, policy: Any) -> Policy:
    if isinstance(policy, ListedPolicy):
        return policy.chances.__getitem__
    if not isinstance(policy, FixedPolicy):
        raise InputError("this needs a policy with known probabilities for a finite set of actions")
    return lambda states: _tabulated(_list_chances, policy, problem, states, float)


def allowed_at(problem: Problem, states: Array) -> Array:
    """Which actions each of these states has."""
    if problem.listed:
        return problem.allowed_pairs[states]
    if problem.action_set is None:
        return np.ones((len(states), problem.action_count), bool)
    return _tabulated(_list_allowed, problem.action_set, problem, states, bool)


def acting(policy: Policy) -> Callable[[Array, np.random.Generator], Array]:
    """The function that draws an action for each of some states."""

    return lambda states, rng: drawn(policy(states), rng)


def remembered(problem: Problem, policy: Policy) -> Policy:
    """The same policy, worked out once for all states if they can be listed."""
    return policy(problem.probes).__getitem__ if problem.listed else policy
