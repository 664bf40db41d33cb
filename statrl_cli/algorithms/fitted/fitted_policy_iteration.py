"""Fitted policy iteration."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import (
    BehaviourPolicy,
    Count,
    Flag,
    Probability,
    RegressorChoice,
    TargetPolicy,
)
from statrl_cli.core.registry import register
from statrl_cli.learning.choosing import evenly, softened
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Trial
from statrl_cli.offline.batch import batch_of
from statrl_cli.offline.coverage import Bound, Coverage, UnseenActions
from statrl_cli.offline.evaluation import evaluate_directly, evaluate_iteratively
from statrl_cli.offline.method import Method, Round, Rounds, Tolerance, last, method_of
from statrl_cli.offline.reading import Reading, greedy_policy, greedy_reading
from statrl_cli.offline.source import (
    DataSource,
    ExploringStarts,
    Trajectories,
    TransitionCount,
    behaviour_of,
    check_direct,
)
from statrl_cli.offline.time_models import Time
from statrl_cli.offline.uncertainty import Resamples
from statrl_cli.policies.batched import Policy, allowed_at, chances_of, remembered
from statrl_cli.policies.fixed import uniform

NO_GAIN = 1e-8  # a smaller share of a value is within an evaluation's own error


def _within(coverage: Coverage, policy: Policy) -> Policy:
    """The policy with its chances moved to the actions that the data has."""

    def chances(states: Array) -> Array:
        usable, given = coverage.usable(states, avoid=True), policy(states)
        totals = (given * usable).sum(axis=1, keepdims=True)
        moved = np.where(totals > 0, given * usable / np.where(totals > 0, totals, 1), evenly(usable))
        return np.where(usable.any(axis=1, keepdims=True), moved, given)

    return chances


def _judged(method: Method, evaluated: Round, policy: Policy, unseen_as: Bound | None) -> Round:
    """An evaluation as a round of policy iteration, which has converged if acting greedily gains nothing."""
    coverage, q, sample = evaluated.coverage, evaluated.q, evaluated.coverage.sample
    best = coverage.best_value(sample.states, method.avoid)(q)
    gain = best - coverage.mean_value(sample.states, policy(sample.states), unseen_as)(q)
    stable = (gain <= NO_GAIN * (np.abs(best) + np.abs(sample.reward).max())).all()
    residual = sample.residual(q, sample.backup(method.context.gamma, best))
    return replace(
        evaluated, residual=residual, change=gain.max(), converged=bool(stable and evaluated.converged)
    )


@register("agent")
def fitted_policy_iteration(
    context: Context,
    evaluation: Literal["iterative", "direct", "fixed_point"] = "iterative",
    fresh: Flag = False,
    value: RegressorChoice = "table",
    policy: TargetPolicy = "uniform",
    behaviour: BehaviourPolicy | None = None,
    epsilon: Probability = 0.1,
    trajectories: Trajectories = None,
    transitions: TransitionCount = None,
    exploring_starts: ExploringStarts = False,
    time: Time = "in_state",
    unseen_actions: UnseenActions = "avoid",
    rounds: Count = 20,
    evaluation_rounds: Rounds = None,
    tolerance: Tolerance = 1e-10,
    resamples: Resamples = None,
) -> Batch:
    """Fits Q of the current policy, acts greedily on it, and repeats.

        Q_k = the fitted evaluation of pi_k,   pi_k+1(s) = argmax_a Q_k(s, a)

    With linear features, fixed_point evaluation and one dataset, this is least-squares policy iteration.

    Parameters:
        evaluation: fit Q to targets from its previous fit, or directly to returns, or solve for the first's
            fixed point, which also works where repeated fitting diverges
        fresh: simulate new trajectories of the current policy in every round, instead of reusing one dataset;
            a budget of episodes or steps is then shared among the rounds
        policy: the first policy
        behaviour: the policy that makes the one dataset, where there is no log; by default uniform
        epsilon: the chance of a random action in fresh trajectories
        rounds: the most improvements, unless the spec has `iterations`
        evaluation_rounds: the most rounds of each iterative evaluation; by default 50 for networks and trees
    """
    problem, direct = context.problem, evaluation == "direct"
    method = method_of(
        context, value, True, time, unseen_actions, evaluation_rounds, tolerance, evaluation == "fixed_point"
    )
    source = DataSource(context, True, trajectories, transitions, exploring_starts)
    if fresh and (context.log is not None or behaviour is not None):
        raise InputError(
            "fresh trajectories follow the current policy, so they take no log or behaviour", ("fresh",)
        )
    followed = behaviour_of(context, behaviour, lambda: uniform(context))
    if direct:
        check_direct(context, off_policy=True)
    first = chances_of(problem, policy.build(context))
    unseen_as: Bound | None = "worst" if method.avoid else None

    def exploring(policy: Policy) -> Policy:
        return lambda states: softened(policy(states), allowed_at(problem, states), epsilon)

    def readings(trial: Trial) -> Iterator[Reading]:
        current, rng, count = first, trial.generator(), trial.iterations or rounds
        for k in range(count):
            if fresh or k == 0:
                log = (
                    source.following(trial, exploring(current), k, count)
                    if fresh
                    else source.data(trial, followed, direct)
                )
                coverage = method.coverage(method.layout(log.transitions))
            judged = _within(coverage, current) if method.avoid else current
            if direct:
                fitted = evaluate_directly(method, log, None if fresh else judged, rng)
            else:
                fitted = last(evaluate_iteratively(method, coverage, judged, unseen_as, rng))
            latest = _judged(method, fitted, judged, unseen_as)
            current = remembered(problem, greedy_policy(method, latest, otherwise=judged))
            yield greedy_reading(method, log, latest, current, direct)
            if latest.converged and not fresh:
                return

    return batch_of(method, readings, resamples, control=True)
