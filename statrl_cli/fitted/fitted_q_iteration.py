"""Fitted Q-iteration."""

from collections.abc import Iterator

from statrl_cli.agents.fixed_policies import uniform
from statrl_cli.arrays import Array
from statrl_cli.context import Context
from statrl_cli.estimate import Batch, Trial
from statrl_cli.fitted.batch import batch_of
from statrl_cli.fitted.coverage import UnseenActions
from statrl_cli.fitted.method import Rounds, Tolerance, method_of
from statrl_cli.fitted.reading import Reading, greedy_reading
from statrl_cli.fitted.source import ExploringStarts, Source, Trajectories, TransitionCount, behaviour_of
from statrl_cli.fitted.time_models import Time
from statrl_cli.fitted.uncertainty import Resamples
from statrl_cli.parameters import BehaviourPolicy, Regressor
from statrl_cli.registry import register


@register("agent")
def fitted_q_iteration(
    context: Context,
    value: Regressor = "table",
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
    """Learns the best policy from a fixed set of transitions, made by any policy.

        Q_k+1 = argmin_f sum_i (f(s_i, a_i) - (r_i + gamma max_a Q_k(s'_i, a)))^2

    Parameters:
        behaviour: the policy that makes the data, where there is no log; by default uniform
    """
    method = method_of(context, value, True, time, unseen_actions, rounds, tolerance)
    source = Source(context, True, trajectories, transitions, exploring_starts)
    followed = behaviour_of(context, behaviour, lambda: uniform(context))

    def readings(trial: Trial) -> Iterator[Reading]:
        log = source.data(trial, followed)
        coverage = method.coverage(method.layout(log.transitions))
        sample = coverage.sample
        max_over_actions = coverage.best_value(sample.states, method.avoid)

        def targets(q: Array) -> Array:
            return sample.backup(context.gamma, max_over_actions(q))

        for latest in method.iterate(coverage, targets, trial.generator(), rounds=trial.iterations):
            yield greedy_reading(method, log, latest)

    return batch_of(method, readings, resamples, control=True)
