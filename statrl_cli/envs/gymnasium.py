"""Gymnasium's environments: as a table of outcomes where they publish one, else by calling them."""

import contextlib
import dataclasses
import functools
import inspect
import re
from typing import Any

from statrl_cli.core.errors import InputError, import_extra, unknown
from statrl_cli.core.parameters import FLAG_WORDS, Flag, Number
from statrl_cli.core.registry import register
from statrl_cli.envs.gymnasium_live import describe_failure, live_problem
from statrl_cli.envs.gymnasium_model import published_problem, published_table, why_no_model
from statrl_cli.envs.problem import Problem

NO_TIME_LIMIT = -1


def _declared_types(library: Any, spec: Any, name: str) -> set[str]:
    """The words in an argument's annotation, and the types of its default and its registered value."""
    creator = spec.entry_point
    if not callable(creator):
        creator = library.envs.registration.load_env_creator(creator)
    words = {type(spec.kwargs.get(name)).__name__}
    for maker in [kind.__init__ for kind in creator.__mro__] if inspect.isclass(creator) else [creator]:  # type: ignore[misc]
        if parameter := inspect.signature(maker).parameters.get(name):
            words |= {type(parameter.default).__name__, *re.findall(r"\w+", str(parameter.annotation))}
            break
    return words


def _flag_or_text(name: str, text: str, declared: set[str]) -> bool | str:
    """Any text is true to Python, so `no` may reach only an argument that is known to take text."""
    if declared & {"str", "Literal"}:
        return text
    if (flag := FLAG_WORDS.get(text.lower())) is None:
        if "bool" in declared:
            raise InputError("must be true or false", (name,))
        return text
    if "bool" not in declared:
        raise InputError(
            f"'{text}' could be a flag or text; write {str(flag).lower()}, or annotate the argument as str",
            (name,),
        )
    return flag


@register("env")
def gymnasium(
    id: str,
    use_model: Flag | None = None,
    use_mask: Flag = True,
    bounds: list[tuple[Number, Number]] | None = None,
    **arguments: Any,
) -> Problem:
    """A Gymnasium environment. Any further key is one of its own arguments, such as `is_slippery`.

    Where its table `P` is known to be its model, it runs at compiled speed, with exact metrics. Any other is
    called step by step: its observations may be Discrete, MultiDiscrete, MultiBinary, a Box, or a Tuple or
    Dict of those, and its actions Discrete or a Box. Its time limit is the default `max_steps`. Gamma is 1.

    Parameters:
        id: its registered name, such as FrozenLake-v1; register your own in a file given to --plugin
        use_model: true says that your own environment does just what its `P` says; false calls any step by step
        use_mask: whether one that is called step by step obeys its `action_mask`, which then joins the state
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
    settings = {"max_episode_steps": NO_TIME_LIMIT, "disable_env_checker": True}
    plain = dataclasses.replace(library.spec(id), order_enforce=False)  # the loop always resets first
    try:
        for name, given in arguments.items():
            if isinstance(given, str):
                arguments[name] = _flag_or_text(name, given, _declared_types(library, plain, name))
        make = functools.partial(library.make, plain, **arguments | settings)
        with contextlib.closing(make()) as env, contextlib.closing(make()) as twin:
            if published_table(env) != published_table(twin):
                raise InputError(f"{id} draws a new problem each time that it is made; give it a fixed one")
            reason = why_no_model(env, vouched=bool(use_model))
            if use_model and reason:
                raise InputError(reason, ("use_model",))
            if not reason and use_model is not False and bounds is None:
                return published_problem(env, time_limit)
            return dataclasses.replace(
                live_problem(env, make, time_limit, bounds, use_mask), why_no_model=reason
            )
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot make {id}: {describe_failure(error)}") from error
