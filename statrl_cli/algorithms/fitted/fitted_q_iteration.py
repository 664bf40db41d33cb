"""Fitted Q-iteration."""

from collections.abc import Iterator

from statrl_cli.core.arrays import Array
from statrl_cli.core.parameters import BehaviourPolicy, RegressorChoice
from statrl_cli.core.registry import register
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Trial
from statrl_cli.offline.batch import batch_of
from statrl_cli.offline.coverage import UnseenActions
from statrl_cli.offline.method import Rounds, Tolerance, method_of
from statrl_cli.offline.reading import Reading, greedy_reading
from statrl_cli.offline.source import DataSource, ExploringStarts, Trajectories, TransitionCount, behaviour_of
from statrl_cli.offline.time_models import Time
from statrl_cli.offline.uncertainty import Resamples
from statrl_cli.policies.fixed import uniform


@register("agent")
def fitted_q_iteration(
    context: Context,
    value: RegressorChoice = "table",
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
    source = DataSource(context, True, trajectories, transitions, exploring_starts)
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
