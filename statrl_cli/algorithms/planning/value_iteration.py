"""Value iteration."""

from collections.abc import Iterator

import numpy as np

from statrl_cli.agents.planner import Planner, Tolerance
from statrl_cli.core.registry import register
from statrl_cli.exact.backup import LookAhead
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial


@register("agent")
def value_iteration(context: Context, tolerance: Tolerance = None) -> Batch:
    """The optimal values by synchronous sweeps from 0.

        V(s) <- max_a E[r + gamma V(s')]

    At gamma 1, with gains, losses and a loop that costs nothing, sweeps from 0 can settle too high.
    There they start from the values of a simple policy.
    """
    planner, gamma = Planner(context), context.gamma

    def rounds(trial: Trial) -> Iterator[Estimate]:
        values, settled, converged = planner.first_values(), planner.settling(tolerance), False
        old = np.empty_like(values)
        while not converged:
            old, values = values, old
            q = LookAhead(planner.model, gamma, old)  # E[r + gamma V(s')]
            change = q.max_over_actions(into=values)
            converged = settled(change, values)
            yield planner.estimate(values, converged)

    return planner.learner(rounds)
