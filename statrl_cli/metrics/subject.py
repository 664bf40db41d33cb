"""What a metric looks at."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from statrl_cli.core.arrays import Array
from statrl_cli.envs.problem import Problem
from statrl_cli.exact.truth import Truth, truth_of
from statrl_cli.learning.estimate import Estimate


@dataclass(frozen=True)
class Subject:
    """An estimate, and what it is an estimate of."""

    estimate: Estimate
    problem: Problem
    target: Array | None  # None for control, where the truth is the optimum
    behaviour: Array | None

    @property
    def truth(self) -> Truth:
        return truth_of(self.problem)

    @property
    def values(self) -> Array:
        values = self.estimate.values(self.target)
        return np.where(self.problem.live, values, 0.0) if self.problem.listed else values

    @functools.cached_property
    def policy(self) -> Array:
        """As it would be played: at random in a state where it has no choice."""
        policy = self.estimate.policy * self.problem.allowed_pairs
        return np.where(policy.any(axis=-1, keepdims=True), policy, self.truth.uniform_policy)

    def of_each_policy(self, ask: Callable[[Truth, Array], ArrayLike]) -> Array:
        """The answers, by run if there is an axis for it."""
        truth, policy = self.truth, self.policy
        answers = np.array([ask(truth, one) for one in policy.reshape(-1, *policy.shape[-2:])])
        return answers.reshape(policy.shape[:-2] + answers.shape[1:])

    @functools.cached_property
    def episodes(self) -> Array:
        """Along the last axis, the policy's value from the start and whether it may never end."""
        return self.of_each_policy(Truth.episode)

    @property
    def errors(self) -> Array:
        return self.values - self.truth.values(self.target)

    @property
    def visits(self) -> Array:
        return self.truth.visits(self.target if self.behaviour is None else self.behaviour)
