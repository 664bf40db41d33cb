"""Watches an algorithm's endless fits from outside: for convergence, for divergence, and for a limit."""

import collections
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Choice
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Diverged
from statrl_cli.offline.dataset import Dataset, dataset_of
from statrl_cli.offline.fitted import Fitted
from statrl_cli.offline.fitting import fitting_of
from statrl_cli.offline.log import Log
from statrl_cli.policies.batched import Policy

DIVERGENCE_ADVICE = "Each round's fit magnified the last; try a ridge, fewer features, or trees."
NO_GAIN = 1e-8  # a smaller share of a value is within an evaluation's own error

# An algorithm that evaluates a policy. None is the policy that made the data.
Evaluation = Callable[[Dataset, Policy | None], Iterator[Fitted]]


@dataclass(frozen=True)
class Round:
    q: Fitted
    next_targets: Array
    change: float  # the most that a target moved
    converged: bool
    policy: Policy | None = None  # what it learned, if not simply the greedy policy

    @property
    def residual(self) -> float:
        return self.q.residual(self.next_targets)


def watched(fits: Iterator[Fitted], most: int | None = None) -> Iterator[Round]:
    """The rounds until the targets settle: at most so many, or else as many as the agent allows."""
    q = next(fits)
    fitting, limit = q.data.fitting, q.data.fitting.context.alarm.limit
    # Without a floor, values that tend to 0 would never count as settled
    floor = np.abs(q.data.reward).max() or np.abs(q.targets).max()
    if not floor <= limit:
        raise Diverged
    for following in itertools.islice(fits, most or fitting.rounds):
        stop_if_asked()
        moved, size = np.abs(following.targets - q.targets), np.abs(following.targets)
        change, largest = moved.max(), size.max()
        if not largest <= limit:
            raise Diverged(DIVERGENCE_ADVICE)
        converged = change <= fitting.tolerance * (largest + floor)
        converged = converged and (moved <= fitting.tolerance * (size + floor)).all()
        yield Round(q, following.targets, change, bool(converged))
        if converged:
            return
        q = following


def settled(fits: Iterator[Fitted], most: int | None = None) -> Round:
    """The last of the watched rounds."""
    return collections.deque(watched(fits, most), maxlen=1)[0]


def improvement(evaluated: Round, policy: Policy, improved: Policy) -> Round:
    """An evaluation as a round of policy iteration, which has converged if acting greedily gains nothing."""
    q, data = evaluated.q, evaluated.q.data
    best = q.best()
    gain = best - q.under(policy)
    stable = (gain <= NO_GAIN * (np.abs(best) + np.abs(data.reward).max())).all()
    next_targets = data.reward + data.gamma * data.at_next_state(best)
    return Round(q, next_targets, gain.max(), bool(stable and evaluated.converged), improved)


def until_converged(rounds: Iterator[Round]) -> Iterator[Round]:
    for latest in rounds:
        yield latest
        if latest.converged:
            return


def state_value_fitter(
    context: Context, value: Choice, evaluation: Evaluation
) -> Callable[[Transitions, np.random.Generator], Callable[[Array], Array]]:
    """The function from some episodes to V of the policy that made them."""
    fitting = fitting_of(context, value, by_action=False)

    def fit(moves: Transitions, rng: np.random.Generator) -> Callable[[Array], Array]:
        v = settled(evaluation(dataset_of(fitting, Log(moves), rng), None)).q
        return lambda states: v.at(states).under(None)

    return fit
