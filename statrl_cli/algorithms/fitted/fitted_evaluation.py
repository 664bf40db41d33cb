"""Fitted policy evaluation as an agent. The two fits themselves are in evaluation.py."""

from collections.abc import Iterator
from typing import Literal

from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import BehaviourPolicy, RegressorChoice, TargetPolicy
from statrl_cli.core.registry import register
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Trial
from statrl_cli.offline.batch import batch_of
from statrl_cli.offline.coverage import Bound, UnseenActions
from statrl_cli.offline.evaluation import evaluate_directly, evaluate_iteratively
from statrl_cli.offline.method import Rounds, Tolerance, method_of
from statrl_cli.offline.reading import Reading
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
from statrl_cli.policies.batched import chances_of
from statrl_cli.policies.fixed import listed_chances, uniform


def _fits_q(context: Context, function: str | None, off_policy: bool, policy_known: bool) -> bool:
    if function is None:
        return off_policy or (
            context.log is not None and context.problem.listed and context.problem.actions is not None
        )
    if function == "V" and off_policy:
        raise InputError("V can be fitted only to the policy's own data; use Q", ("function",))
    if function == "Q" and not policy_known and not context.problem.listed:
        raise InputError("Q needs a policy, since the log's own is unknown between its states", ("function",))
    return function == "Q"


@register("agent")
def fitted_evaluation(
    context: Context,
    method: Literal["iterative", "direct", "fixed_point"] = "iterative",
    function: Literal["V", "Q"] | None = None,
    value: RegressorChoice = "table",
    policy: TargetPolicy | None = None,
    behaviour: BehaviourPolicy | None = None,
    trajectories: Trajectories = None,
    transitions: TransitionCount = None,
    exploring_starts: ExploringStarts = False,
    time: Time = "in_state",
    unseen_actions: UnseenActions = "avoid",
    rounds: Rounds = None,
    tolerance: Tolerance = 1e-10,
    resamples: Resamples = None,
) -> Batch:
    """Estimates a policy's V or Q by regression, on returns or on targets from the previous fit.

        direct:     V = argmin_f sum_i (f(s_i) - G_i)^2
        iterative:  V_k+1 = argmin_f sum_i (f(s_i) - (r_i + gamma V_k(s'_i)))^2

    For Q, f takes (s_i, a_i), and V_k(s') is sum_a pi(a | s') Q_k(s', a).

    Parameters:
        method: what the targets are; fixed_point solves for the iterative fit's limit, as LSTD does
        function: what is fitted; by default Q for another policy's data or a log of listed states, else V
        policy: the policy to evaluate; by default uniform, or with a log the one that made it
        behaviour: the policy that makes the data, where there is no log; by default the one evaluated
    """
    from_log, direct = context.log is not None, method == "direct"
    target = policy.build(context) if policy else None if from_log else uniform(context)
    followed = behaviour_of(context, behaviour, lambda: target)
    off_policy = followed is not target
    by_action = _fits_q(context, function, off_policy, target is not None)
    fitting = method_of(
        context, value, by_action, time, unseen_actions, rounds, tolerance, method == "fixed_point"
    )
    source = DataSource(context, by_action, trajectories, transitions, exploring_starts)
    chances = chances_of(context.problem, target) if by_action and target is not None else None
    if direct:
        check_direct(context, off_policy)
    # A table has no opinion of its own on what a log leaves out, and its 0 must not pass for one
    unseen_as: Bound | None = (
        "worst" if from_log and fitting.avoid and not fitting.regressor.generalises else None
    )

    def readings(trial: Trial) -> Iterator[Reading]:
        log, rng = source.data(trial, followed, with_chances=direct and off_policy), trial.generator()
        if direct:
            fits = iter([evaluate_directly(fitting, log, chances if off_policy else None, rng)])
        else:
            coverage = fitting.coverage(fitting.layout(log.transitions))
            fits = evaluate_iteratively(fitting, coverage, chances, unseen_as, rng, rounds=trial.iterations)
        return (Reading(fitting, log, latest, chances, unseen_as, direct) for latest in fits)

    features = None if by_action else fitting.regressor.features
    lines = {
        "target": listed_chances(target),
        "features": features,
        "behaviour": listed_chances(followed) if off_policy else None,
    }
    return batch_of(fitting, readings, resamples, control=False, **lines)
