"""The exact solvers as agents. Each round is one iteration; without a budget they run to convergence."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Positive, TargetPolicy
from statrl_cli.core.registry import Doc, register
from statrl_cli.exact import solvers
from statrl_cli.exact.backup import backed_up, chain_of
from statrl_cli.exact.truth import naming_states, truth_of
from statrl_cli.learning.choosing import values_under
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial

Tolerance = Annotated[Positive, Doc("stop once the values are this close to their limit")]
PROVIDES = frozenset({"values", "action_values", "policy"})


def _estimate(context: Context, values: Array, converged: bool, **more: Any) -> Estimate:
    model = context.problem.known_model("planning")
    looking_ahead = {"action_values": lambda: backed_up(model, context.gamma, values)}
    return Estimate(values=values, converged=converged, **{**looking_ahead, **more})


def _planner(context: Context, rounds: Any, target: Array | None = None) -> Batch:
    context.problem.known_model("planning")
    if context.gamma == 1:
        truth_of(context.problem).values(target)  # says at once if the values are endless sums
    metric = "start_value"
    return Batch(rounds, PROVIDES, target, control=target is None, default_metric=metric, random=False)


def _chances(context: Context, policy: TargetPolicy) -> Array:
    context.problem.known_model("planning")
    return policy.build(context).chances


@register("agent")
def policy_evaluation(context: Context, policy: TargetPolicy = "uniform") -> Batch:
    """A policy's values by one linear solve.

    V = (I - gamma P)^-1 r
    """
    target = _chances(context, policy)

    def rounds(trial: Trial) -> Iterator[Estimate]:
        yield _estimate(context, truth_of(context.problem).values(target), True)

    return _planner(context, rounds, target)


@register("agent")
def iterative_policy_evaluation(
    context: Context, policy: TargetPolicy = "uniform", tolerance: Tolerance = 1e-9
) -> Batch:
    """A policy's values by synchronous sweeps from 0.

    V(s) <- sum_a pi(a | s) E[r + gamma V(s')]
    """
    target = _chances(context, policy)

    def rounds(trial: Trial) -> Iterator[Estimate]:
        moves, reward = chain_of(context.problem.known_model("planning"), target)
        values, done = np.zeros(len(reward)), False
        while not done:
            old, values = values, reward + context.gamma * (moves @ values)
            done = solvers.settled(np.abs(values - old).max(), values, context.gamma, tolerance)
            yield _estimate(context, values, done)

    return _planner(context, rounds, target)


@register("agent")
def value_iteration(context: Context, tolerance: Tolerance = 1e-9) -> Batch:
    """The optimal values by synchronous sweeps from 0.

    V(s) <- max_a E[r + gamma V(s')]
    """

    def rounds(trial: Trial) -> Iterator[Estimate]:
        for values, done in solvers.value_sweeps(
            context.problem.known_model("planning"), context.gamma, tolerance
        ):
            yield _estimate(context, values, done)

    return _planner(context, rounds)


@register("agent")
def q_value_iteration(context: Context, tolerance: Tolerance = 1e-9) -> Batch:
    """The optimal action values by synchronous sweeps from 0.

    Q(s, a) <- E[r + gamma max_a' Q(s', a')]
    """

    def rounds(trial: Trial) -> Iterator[Estimate]:
        model = context.problem.known_model("planning")
        values, done = np.zeros(model.states), False
        while not done:
            q = backed_up(model, context.gamma, values)
            old, values = values, values_under(q, None)
            done = solvers.settled(np.abs(values - old).max(), values, context.gamma, tolerance)
            yield _estimate(context, values, done, action_values=q)

    return _planner(context, rounds)


@register("agent")
def policy_iteration(context: Context, policy: TargetPolicy | None = None) -> Batch:
    """Evaluates a policy exactly, acts greedily on its values, and repeats until nothing changes.

        pi(s) <- argmax_a Q^pi(s, a)

    At gamma 1 the first policy is changed wherever it would never end. With no `iterations`, rounds after the
    twentieth, and all on 10,000 states or more, look further ahead, or a long chain would need one round a state.

    Parameters:
        policy: start from its likeliest actions; by default from the best immediate rewards, or at gamma 1
            from the shortest ways to an end
    """
    first = None if policy is None else _chances(context, policy).argmax(axis=1)

    def rounds(trial: Trial) -> Iterator[Estimate]:
        model, hurry = context.problem.known_model("planning"), trial.iterations is None
        with naming_states(context.problem, "one can earn rewards for ever from {}"):
            for held, values, done in solvers.policy_rounds(model, context.gamma, first, look_ahead=hurry):
                yield _estimate(context, values, done, policy=held)

    return _planner(context, rounds)


@register("agent")
def backward_induction(context: Context) -> Batch:
    """The optimal values of a problem with a horizon, from the last step back to the first.

    V_h(s) = max_a E[r + gamma V_h+1(s')],  V_H = 0
    """
    if not context.problem.horizon:
        raise InputError("this needs a horizon; without one, use value_iteration")

    def rounds(trial: Trial) -> Iterator[Estimate]:
        yield _estimate(context, truth_of(context.problem).optimal_values, True)

    return _planner(context, rounds)
