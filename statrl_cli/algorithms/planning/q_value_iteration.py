"""Value iteration on action values."""

from collections.abc import Iterator

import numpy as np

from statrl_cli.agents.planner import Planner, Tolerance
from statrl_cli.core.registry import register
from statrl_cli.exact.backup import backed_up
from statrl_cli.learning.choosing import max_over_actions
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial


@register("agent")
def q_value_iteration(context: Context, tolerance: Tolerance = None) -> Batch:
    """The optimal action values by synchronous sweeps, which start as those of `value_iteration` do.

    Q(s, a) <- E[r + gamma max_a' Q(s', a')]
    """
    planner, gamma = Planner(context), context.gamma

    def rounds(trial: Trial) -> Iterator[Estimate]:
        best, settled, converged = planner.first_values(), planner.settling(tolerance), False
        while not converged:
            q = backed_up(planner.model, gamma, best)  # E[r + gamma best(s')]
            old, best = best, max_over_actions(q)
            converged = settled(np.abs(best - old).max(), best)
            yield planner.estimate(best, converged, q)

    return planner.learner(rounds)
