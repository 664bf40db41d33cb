"""The finite problem of a Gymnasium environment that publishes its model."""

from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.envs.gymnasium_spaces import kind_of
from statrl_cli.envs.model import Model
from statrl_cli.envs.problem import Problem, finite_problem

_LAKE_KINDS = {b"S": "start", b"G": "goal", b"H": "hazard"}

# Gymnasium's own classes: wrappers that leave moves and rewards alone, and environments that step by P
_NEUTRAL = {"TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics"}
_TABULAR = {"FrozenLakeEnv", "CliffWalkingEnv", "TaxiEnv"}


def _is_among(thing: object, names: set[str]) -> bool:
    """A subclass is not, since it may do anything."""
    return type(thing).__module__.startswith("gymnasium.") and type(thing).__name__ in names


def _wrappers(env: Any) -> list[Any]:
    return [] if env is env.unwrapped else [env, *_wrappers(env.env)]


def published_table(env: Any) -> Any:
    """`P[state][action]`, a list of (probability, next state, reward, terminated), or None."""
    table = getattr(env.unwrapped, "P", None)
    return table if isinstance(table, dict | list | tuple) else None


def why_no_model(env: Any, vouched: bool) -> str:
    """Empty if `P` is known to be the model. No number of trial steps could show that it is."""
    inner, spaces = env.unwrapped, (env.observation_space, env.action_space)
    if not published_table(env):
        return (
            "the environment has no table P[state][action] of (probability, next state, reward, terminated)"
        )
    for wrapper in _wrappers(env):
        if not _is_among(wrapper, _NEUTRAL):
            return f"the wrapper {type(wrapper).__name__} may change what P says"
    if not all(kind_of(space) == "Discrete" and space.start == 0 for space in spaces):
        return "P needs Discrete observations and actions that start at 0"
    if getattr(inner, "initial_state_distrib", None) is None:
        return "the environment has P, but no initial_state_distrib, each state's chance of being first"
    if getattr(inner, "fickle_passenger", False):
        return "P leaves out the fickle passenger"
    if not (vouched or _is_among(inner, _TABULAR)):
        return "if the environment does just what its P says, write use_model: true"
    return ""


def published_problem(env: Any, time_limit: int | None) -> Problem:
    inner, shape = env.unwrapped, (int(env.observation_space.n), int(env.action_space.n))
    start = np.asarray(inner.initial_state_distrib, float)
    if start.shape != shape[:1] or not _is_distribution(start):
        raise InputError("initial_state_distrib is not a probability for each state")
    model = Model.from_rows(shape, start, _reachable_outcomes(inner.P, shape, start))
    limits = [wrapper._max_episode_steps for wrapper in _wrappers(env) if _is_among(wrapper, {"TimeLimit"})]
    cap = min(filter(None, [time_limit, *limits]), default=None)
    return finite_problem(model, max_steps=cap, **_grid_details(inner))


def _is_distribution(chances: Array) -> bool:
    return bool((chances >= 0).all() and np.isclose(chances.sum(), 1.0))


def _reachable_outcomes(table: Any, shape: tuple[int, int], start: Array) -> list[tuple[Any, ...]]:
    """`P` lists moves out of terminal states too. Leaving them out makes those states worth 0."""
    rows, waiting = [], np.flatnonzero(start).tolist()
    reached = set(waiting)
    while waiting:
        state = waiting.pop()
        by_action = table[state] if isinstance(table[state], dict) else dict(enumerate(table[state]))
        offered = [action for action in range(shape[1]) if by_action.get(action)]
        if not offered:
            raise InputError(f"P[{state}] has no outcomes, yet a move that does not terminate leads there")
        for action in offered:
            outcomes = by_action[action]
            if not _is_distribution(np.array([outcome[0] for outcome in outcomes])):
                raise InputError(f"the probabilities in P[{state}][{action}] do not sum to 1")
            for probability, next_state, reward, terminated in outcomes:
                if not 0 <= next_state < shape[0]:
                    raise InputError(f"P[{state}][{action}] leads to {next_state}, which is not a state")
                rows.append((state, action, next_state, probability, reward, terminated))
                if probability > 0 and not terminated and next_state not in reached:
                    reached.add(next_state)
                    waiting.append(next_state)
    return rows


def _grid_details(inner: Any) -> dict[str, Any]:
    """What figures need to draw Gymnasium's two grids."""
    if type(inner).__name__ == "FrozenLakeEnv":
        shape, actions = inner.desc.shape, ("left", "down", "right", "up")
        kinds = [_LAKE_KINDS.get(letter, "") for letter in inner.desc.ravel().tolist()]
    elif type(inner).__name__ == "CliffWalkingEnv":
        shape, actions = inner.shape, ("up", "right", "down", "left")
        kinds = [""] * (shape[0] - 1) * shape[1] + ["start", *["hazard"] * (shape[1] - 2), "goal"]
    else:
        return {}
    coordinates = np.indices(shape, float).reshape(2, -1).T
    return {
        "actions": actions,
        "action_aliases": ("0", "1", "2", "3"),
        "kinds": kinds,
        "coordinates": coordinates,
        "coordinate_names": ("row", "column"),
    }
