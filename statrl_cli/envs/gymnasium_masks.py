"""Gymnasium's `action_mask`. It is known only once a state is met, so it travels as the state's last numbers."""

from typing import Any

import numpy as np

from statrl_cli.core.errors import InputError
from statrl_cli.envs.gymnasium_spaces import MAX_BOX_SIZE, Translation, kind_of, observations
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.store import State

MASK = "action_mask"


class MaskedActions(Part):
    first: int

    def allows(self, state: State, action: int) -> bool:
        return bool(state[self.first + action] != 0)


def states(env: Any, bounds: list[tuple[float, float]] | None, use_mask: bool) -> Translation:
    """`convert` takes an observation, its info and whether the episode is over, and gives a state's numbers."""
    space, maskable = env.observation_space, use_mask and kind_of(env.action_space) == "Discrete"
    observed = maskable and kind_of(space) == "Dict" and MASK in space.spaces
    if observed:
        space = type(space)({key: part for key, part in space.items() if key != MASK})
    seen = observations(space, bounds)
    if observed or (maskable and MASK in env.reset(seed=0)[1]):
        return _masked(seen, int(env.action_space.n), observed)

    def convert(observation: Any, info: dict[str, Any], over: bool) -> Any:
        if maskable and MASK in info:
            raise ValueError(f"an {MASK} came with a step, so reset must give one too")
        return seen.convert(observation)

    return Translation(seen.details, convert)


def _masked(seen: Translation, count: int, observed: bool) -> Translation:
    if count > MAX_BOX_SIZE:
        raise InputError(f"an {MASK} may cover {MAX_BOX_SIZE} actions, but this one has {count:,}")

    def convert(observation: Any, info: dict[str, Any], over: bool) -> list[float]:
        mask = np.reshape((observation if observed else info).get(MASK, np.ones(count)), count) != 0
        if not (mask.any() or over):
            raise ValueError(f"the {MASK} allows nothing, yet the episode goes on")
        return [*seen.convert(observation), *(mask if mask.any() else ~mask).tolist()]

    known = seen.details
    details: dict[str, Any]
    if "states" in known:
        details = {"state_like": (0,) * (1 + count), "describe": lambda state: known["states"][int(state[0])]}
    else:
        flags = np.repeat([[0.0], [1.0]], count, axis=1)
        details = {
            "state_like": (*known["state_like"], *(0.0,) * count),
            "coordinate_names": (
                *known["coordinate_names"],
                *(f"allows_{action}" for action in range(count)),
            ),
            "bounds": None if known["bounds"] is None else np.hstack([known["bounds"], flags]),
        }
    return Translation({**details, "action_set": MaskedActions(len(details["state_like"]) - count)}, convert)
