"""Exploring starts."""

from statrl_cli.core.errors import InputError
from statrl_cli.envs.sampler import Sampler, starting_from
from statrl_cli.learning.context import Context


def start_anywhere(context: Context) -> None:
    """Have each episode of an online agent begin in a uniformly random state."""
    env = context.simulator(context.env_rng)
    if not isinstance(env, Sampler):
        raise InputError("needs a finite problem whose model is known", ("exploring_starts",))
    context.env = starting_from(env, context.problem.live)
