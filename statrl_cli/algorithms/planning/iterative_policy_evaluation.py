"""Iterative policy evaluation."""

from collections.abc import Iterator

import numpy as np

from statrl_cli.agents.planner import Planner, Tolerance
from statrl_cli.core.parameters import TargetPolicy
from statrl_cli.core.registry import register
from statrl_cli.exact.backup import chain_of
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial


@register("agent")
def iterative_policy_evaluation(
    context: Context, policy: TargetPolicy = "uniform", tolerance: Tolerance = None
) -> Batch:
    """A policy's values by synchronous sweeps from 0.

    V(s) <- sum_a pi(a | s) E[r + gamma V(s')]
    """
    planner, gamma = Planner(context, policy), context.gamma

    def rounds(trial: Trial) -> Iterator[Estimate]:
        moves, reward = chain_of(planner.model, planner.target)  # averaged over pi(a | s)
        values, settled, converged = np.zeros(len(reward)), planner.settling(tolerance), False
        while not converged:
            old, values = values, reward + gamma * (moves @ values)
            converged = settled(np.abs(values - old).max(), values)
            yield planner.estimate(values, converged)

    return planner.learner(rounds)
