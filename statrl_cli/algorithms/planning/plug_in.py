"""The model-based plug-in estimator."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from statrl_cli.algorithms.planning.planners import PROVIDES
from statrl_cli.core.arrays import shared
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Count, Flag
from statrl_cli.core.registry import register
from statrl_cli.envs.model import Model
from statrl_cli.exact.backup import backed_up
from statrl_cli.exact.ending import NeverEnds
from statrl_cli.exact.solvers import optimal_values
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Diverged, Estimate, Trial


def sampled_model(model: Model, samples: int, known_rewards: bool, rng: np.random.Generator) -> Model:
    """The model whose probabilities are the frequencies in so many draws for each pair."""
    counts = np.zeros(len(model.probability))
    for size in np.unique(model.counts[model.counts > 0]):
        rows = model.first[:-1][model.counts == size, None] + np.arange(size)
        chances = model.probability[rows]
        counts[rows] = rng.multinomial(samples, chances / chances.sum(axis=1, keepdims=True))
    reward = model.mean_reward.ravel()[model.pair] if known_rewards else model.reward
    if model.noise is not None and not known_rewards:
        reward = reward + model.noise * rng.normal(size=len(counts)) / np.sqrt(np.maximum(counts, 1))
    state, action = np.divmod(model.pair, model.actions)
    outcomes = (model.next_state, counts / samples, reward, model.terminated)
    drawn = Model.from_columns((model.states, model.actions), shared(model.start), state, action, *outcomes)
    return replace(drawn, horizon=model.horizon)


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
        if trial.episodes is not None:
            raise InputError("plug_in draws single steps, so its budget cannot be episodes; use steps")
        each = samples if trial.steps is None else trial.steps // int(model.allowed.sum())
        q = np.where(model.allowed, 0.0, -np.inf)
        if each:
            drawn = sampled_model(model, each, known_rewards, trial.generator())
            try:
                q = backed_up(drawn, context.gamma, optimal_values(drawn, context.gamma))
            except NeverEnds:
                raise Diverged from None
        yield Estimate(action_values=q, converged=True)

    return Batch(rounds, PROVIDES, default_metric="max_q_error")
