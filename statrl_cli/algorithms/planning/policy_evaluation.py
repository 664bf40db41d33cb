"""Policy evaluation by linear algebra."""

from collections.abc import Iterator

from statrl_cli.agents.planner import Planner
from statrl_cli.core.parameters import TargetPolicy
from statrl_cli.core.registry import register
from statrl_cli.exact.ending import earning_chain
from statrl_cli.exact.linear import solve
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial


@register("agent")
def policy_evaluation(context: Context, policy: TargetPolicy = "uniform") -> Batch:
    """A policy's values by one linear solve.

    V = (I - gamma P)^-1 r
    """
    planner, gamma = Planner(context, policy), context.gamma

    def rounds(trial: Trial) -> Iterator[Estimate]:
        moves, reward = earning_chain(planner.model, gamma, planner.target)
        values = solve(gamma * moves, reward)  # (I - gamma P) V = r
        yield planner.estimate(values, converged=True)

    return planner.learner(rounds)
