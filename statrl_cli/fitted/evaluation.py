"""Fitted policy evaluation, direct and iterative."""

from collections.abc import Callable

import numpy as np

from statrl_cli.agents.rollout import Transitions
from statrl_cli.arrays import Array
from statrl_cli.context import Context
from statrl_cli.fitted.regression import Points
from statrl_cli.fitted.returns import sums_to_go
from statrl_cli.fitted.time_models import regressor_of
from statrl_cli.registry import Choice


def fit_state_values(
    context: Context, regressor: Choice, transitions: Transitions, rng: np.random.Generator
) -> Callable[[Array], Array]:
    """V of the policy that made these episodes, by regressing each move's return on its state."""
    built, rows = regressor_of(context, regressor, by_action=False), len(transitions)
    returns = sums_to_go(transitions, transitions.reward, context.gamma)
    fit = built.prepare(Points(transitions.state, np.zeros(rows, np.int64), np.ones(rows)), rng)(returns)
    return lambda states: fit.predict(built.encode(states))[:, 0]
