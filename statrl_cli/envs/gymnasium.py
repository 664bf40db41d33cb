"""Gymnasium's environments: as a table of outcomes where they publish one, else by calling them."""

import contextlib
import dataclasses
import functools
from typing import Any

from statrl_cli.core.errors import InputError, import_extra, unknown
from statrl_cli.core.parameters import Flag, Number
from statrl_cli.core.registry import register
from statrl_cli.envs.gymnasium_live import describe_failure, live_problem
from statrl_cli.envs.gymnasium_model import published_problem, published_table
from statrl_cli.envs.problem import Problem

NO_TIME_LIMIT = -1


@register("env")
def gymnasium(
    id: str, use_model: Flag = True, bounds: list[tuple[Number, Number]] | None = None, **arguments: Any
) -> Problem:
    """A Gymnasium environment. Any further key is one of its own arguments, such as `is_slippery`.

    One that publishes its model as `P` runs at compiled speed, with exact metrics. Any other is called step
    by step: its observations may be Discrete, a Tuple of those, MultiDiscrete or a Box, and its actions
    Discrete or a Box. Its time limit is the default `max_steps`. Gamma is 1.

    Parameters:
        id: its registered name, such as FrozenLake-v1; register your own in a file given to --plugin
        use_model: false calls the environment step by step even if it publishes a model
        bounds: [lowest, highest] for each number of a Box observation, where features need other bounds
            than the environment's, as they do if those are infinite
    """
    library = import_extra("gymnasium", "gymnasium")
    if ":" in id:
        raise InputError("a spec cannot load a module; import it in a file given to --plugin", ("id",))
    if id not in library.registry:
        raise unknown("Gymnasium environment", id, reversed(library.registry), ("id",))
    if arguments.get("render_mode") is not None:
        raise InputError("runs are never rendered; leave render_mode out", ("render_mode",))
    time_limit = arguments.pop("max_episode_steps", library.spec(id).max_episode_steps)
    if time_limit is not None and (type(time_limit) is not int or time_limit < 1):
        raise InputError("must be a whole number, 1 or more", ("max_episode_steps",))

    # The loop does the cutting, so that a spec's max_steps can raise the limit as well as lower it.
    settings = {**arguments, "max_episode_steps": NO_TIME_LIMIT, "disable_env_checker": True}
    plain = dataclasses.replace(library.spec(id), order_enforce=False)  # the loop always resets first
    make = functools.partial(library.make, plain, **settings)
    try:
        with contextlib.closing(make()) as env, contextlib.closing(make()) as twin:
            if published_table(env) != published_table(twin):
                raise InputError(f"{id} draws a new problem each time that it is made; give it a fixed one")
            published = published_problem(env, time_limit) if use_model and bounds is None else None
            return published or live_problem(env, make, time_limit, bounds)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot make {id}: {describe_failure(error)}") from error
