"""What can be measured. Each name has one meaning."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.envs.problem import Problem
from statrl_cli.exact.backup import backed_up
from statrl_cli.exact.truth import Truth, truth_of
from statrl_cli.kernel import loop
from statrl_cli.learning.choosing import best_actions, values_under
from statrl_cli.learning.estimate import Estimate

TEST = "test_"

# Tallied while learning, and with `test_` in front, over episodes of the frozen greedy policy.
TALLIED = {
    "return": (loop.RETURN, "an episode's plain sum of rewards"),
    "discounted_return": (loop.DISCOUNTED, "an episode's discounted sum of rewards"),
    "steps": (loop.STEPS, "an episode's length"),
    "capped": (loop.CAPPED, "the share of episodes cut short by max_steps"),
    "reward": (loop.REWARD, "the reward per step"),
    "episodes_completed": (loop.EPISODES, "episodes finished so far"),
}
OF_ROUNDS = {
    "iterations": "the rounds taken so far",
    "converged": "1 once a further round would change nothing",
}


def tally_column(name: str, problem: Problem) -> int | None:
    if name in problem.metrics:
        return loop.OWN + list(problem.metrics).index(name)
    return TALLIED[name][0] if name in TALLIED else None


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
        return np.where(self.problem.live, self.estimate.values(self.target), 0.0)

    @property
    def errors(self) -> Array:
        return self.values - self.truth.values(self.target)

    @property
    def visits(self) -> Array:
        return self.truth.visits(self.target if self.behaviour is None else self.behaviour)


@dataclass(frozen=True)
class ExactMetric:
    needs: str  # what the learner must provide
    measure: Callable[[Subject], Any]

    @property
    def doc(self) -> str:
        return (self.measure.__doc__ or "").rstrip(".")


EXACT: dict[str, ExactMetric] = {}


def _exact(needs: str) -> Callable[[Callable[[Subject], Any]], None]:
    return lambda measure: EXACT.update({measure.__name__: ExactMetric(needs, measure)})


@_exact("values")
def rms_error(subject: Subject) -> Array:
    """the root mean square error of V over the states, terminal ones left out"""
    return np.sqrt((subject.errors[..., subject.problem.live] ** 2).mean(axis=-1))


@_exact("values")
def weighted_rms_error(subject: Subject) -> Array:
    """the same, weighted by the visits of the behaviour (for control, of the optimal policy): root VE"""
    return np.sqrt((subject.errors**2 * subject.visits).sum(axis=-1))


@_exact("action_values")
def max_q_error(subject: Subject) -> Array:
    """the largest error in Q; a pair of which nothing is known counts as 0"""
    allowed = subject.truth.model.allowed
    estimated = subject.estimate.action_values[..., allowed]
    known = np.where(estimated == -np.inf, 0.0, estimated)
    return np.abs(known - subject.truth.action_values(subject.target)[allowed]).max(axis=-1)


@_exact("values")
def start_value(subject: Subject) -> Array:
    """the estimated value of the start"""
    starts = np.flatnonzero(subject.truth.model.start)
    return (subject.values[..., starts] * subject.truth.model.start[starts]).sum(axis=-1)


@_exact("values")
def start_squared_error(subject: Subject) -> Array:
    """the squared error of that estimate"""
    return (subject.errors * subject.truth.model.start).sum(axis=-1) ** 2


@_exact("values")
def bellman_error(subject: Subject) -> Array:
    """the root mean square of the true Bellman error of V, weighted by visits"""
    ahead = values_under(
        backed_up(subject.truth.model, subject.problem.gamma, subject.values), subject.target
    )
    return np.sqrt(((ahead - subject.values) ** 2 * subject.visits).sum(axis=-1))


@_exact("policy")
def policy_value(subject: Subject) -> Array:
    """the true value of the learned policy (greedy, unless it is an actor) from the start, within the cap"""
    policy = subject.estimate.policy * subject.truth.model.allowed
    known = np.where(policy.any(axis=-1, keepdims=True), policy, subject.truth.uniform_policy)
    values = [subject.truth.start_value(one) for one in known.reshape(-1, *policy.shape[-2:])]
    return np.reshape(values, policy.shape[:-2])


@_exact("policy")
def wrong_actions(subject: Subject) -> Array:
    """how many states have a likeliest action that is not optimal"""
    wrong = best_actions(subject.estimate.policy) & ~best_actions(subject.truth.optimal_action_values)
    return (wrong & subject.truth.model.allowed).any(axis=-1).sum(axis=-1)


def descriptions() -> dict[str, str]:
    tallied = {name: text for name, (_, text) in TALLIED.items()}
    tested = {
        TEST + name: f"{text}, under the frozen greedy policy"
        for name, text in tallied.items()
        if name != "episodes_completed"
    }
    return {**tallied, **tested, **OF_ROUNDS, **{name: metric.doc for name, metric in EXACT.items()}}
