"""The finite problem of a Gymnasium environment that publishes its model."""

from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.envs.gymnasium_spaces import kind_of
from statrl_cli.envs.model import Model
from statrl_cli.envs.problem import Problem, finite_problem

TRIAL_STEPS = 500
_LAKE_KINDS = {b"S": "start", b"G": "goal", b"H": "hazard"}


def published_table(env: Any) -> Any:
    """`P[state][action]`, a list of (probability, next state, reward, terminated), or None."""
    table = getattr(env.unwrapped, "P", None)
    return table if isinstance(table, dict) else None


def published_problem(env: Any, time_limit: int | None) -> Problem | None:
    """None unless the environment publishes a table, and that is how it really behaves."""
    inner, spaces = env.unwrapped, (env.observation_space, env.action_space)
    if not (
        published_table(env)
        and hasattr(inner, "initial_state_distrib")
        and all(kind_of(space) == "Discrete" and space.start == 0 for space in spaces)
        and not getattr(inner, "fickle_passenger", False)  # not in Taxi's P, and too rare for the trial
        and _behaves_as_published(env)
    ):
        return None
    shape = (int(env.observation_space.n), int(env.action_space.n))
    start = np.asarray(inner.initial_state_distrib, float)
    if start.shape != shape[:1] or not _is_distribution(start):
        raise InputError("initial_state_distrib is not a probability for each state")
    model = Model.from_rows(shape, start, _reachable_outcomes(inner.P, shape, start))
    return finite_problem(model, max_steps=time_limit, **_grid_details(inner))


def _is_distribution(chances: Array) -> bool:
    return bool((chances >= 0).all() and np.isclose(chances.sum(), 1.0))


def _behaves_as_published(env: Any) -> bool:
    """A wrapper or a subclass may change the moves or the rewards, and leave `P` as it was."""
    table, state = env.unwrapped.P, env.reset(seed=0)[0]
    for action in np.random.default_rng(0).integers(env.action_space.n, size=TRIAL_STEPS).tolist():
        next_state, reward, terminated, truncated, _ = env.step(action)
        possible = [tuple(outcome) for chance, *outcome in table[state][action] if chance > 0]
        if truncated or (next_state, reward, terminated) not in possible:
            return False
        state = env.reset()[0] if terminated else next_state
    return True


def _reachable_outcomes(table: Any, shape: tuple[int, int], start: Array) -> list[tuple[Any, ...]]:
    """`P` lists moves out of terminal states too. Leaving them out makes those states worth 0."""
    rows, waiting = [], np.flatnonzero(start).tolist()
    reached = set(waiting)
    while waiting:
        state = waiting.pop()
        for action in range(shape[1]):
            outcomes = table[state][action]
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
        "kinds": kinds,
        "coordinates": coordinates,
        "coordinate_names": ("row", "column"),
    }
