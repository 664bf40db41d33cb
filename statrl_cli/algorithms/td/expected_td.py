"""Semi-gradient TD with the sampling taken out."""

from collections.abc import Iterator
from functools import partial

from statrl_cli.approx.function import state_values
from statrl_cli.approx.linear import Linear
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import BehaviourPolicy, NonNegative, TargetPolicy, Value
from statrl_cli.core.registry import register
from statrl_cli.exact.projection import LinearProblem
from statrl_cli.exact.truth import truth_of
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial
from statrl_cli.policies.fixed import listed_chances, target_and_behaviour

DEFAULT_SWEEPS = 1000


@register("agent")
def expected_td(
    context: Context,
    alpha: NonNegative = 0.1,
    policy: TargetPolicy = "uniform",
    behaviour: BehaviourPolicy | None = None,
    value: Value = "linear",
) -> Batch:
    """Semi-gradient DP: the mean of linear TD's update over the states that the behaviour visits.

        w += alpha * (b - A w),  A = E[x (x - gamma x')^T],  b = E[R x]

    Parameters:
        alpha: the step size of a sweep, of which it makes one for each unit of any budget
    """
    truth, function = truth_of(context.problem), state_values(context, value).function
    if not isinstance(function, Linear):
        raise InputError("must be linear", ("value",))
    target, followed = map(listed_chances, target_and_behaviour(context, policy, behaviour))
    if target is None or followed is None:
        raise InputError("must list its probabilities", ("policy",))
    linear = LinearProblem(truth, function.features, target, followed, by_action=False)

    def rounds(trial: Trial) -> Iterator[Estimate]:
        w = function.weights
        for _ in range(trial.iterations or trial.steps or trial.episodes or DEFAULT_SWEEPS):
            w = w + alpha * (linear.b - linear.a @ w)
            context.check(w)
            yield Estimate(weights=w, values=partial(linear.features.dot, w))

    return Batch(
        rounds,
        provides=frozenset({"values", "weights"}),
        target=target,
        behaviour=followed,
        control=False,
        features=function.features,
        default_metric="rms_error",
        random=False,
        tables={},
    )
