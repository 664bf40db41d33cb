"""The model-based plug-in estimator."""

from collections.abc import Iterator

import numpy as np

from statrl_cli.agents.planner import PROVIDES, planned
from statrl_cli.core.parameters import Count, Flag
from statrl_cli.core.registry import register
from statrl_cli.exact.generative import drawn_counts, drawn_rewards
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial


@register("agent")
def plug_in(context: Context, samples: Count = 100, known_rewards: Flag = True) -> Batch:
    """Draws N outcomes for every state and action from a generative model, and plans as if their frequencies were true.

        P^(s' | s, a) = count(s, a, s') / N

    At gamma 1, a run whose sampled model has an endless episode counts as diverged.

    Parameters:
        samples: N; under a budget of steps, N is those steps shared among the pairs
        known_rewards: use the true mean rewards, as the lecture does, rather than those drawn
    """
    model = context.problem.known_model("a generative model")

    def rounds(trial: Trial) -> Iterator[Estimate]:
        n = samples if trial.steps is None else trial.steps // int(model.allowed.sum())
        if n == 0:
            yield Estimate(action_values=np.where(model.allowed, 0.0, -np.inf), converged=True)
            return
        rng = trial.generator()
        counts = drawn_counts(model, n, rng)
        reward = model.mean_reward.ravel()[model.pair] if known_rewards else drawn_rewards(model, counts, rng)
        yield planned(model.with_outcomes(counts / n, reward), context.gamma)

    return Batch(rounds, PROVIDES, default_metric="max_q_error", budgets=("steps", "iterations"), tables={})
