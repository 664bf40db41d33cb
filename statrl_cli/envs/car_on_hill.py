"""The car on the hill of Ernst, Geurts and Wehenkel (2005)."""

import math

import numpy as np

from statrl_cli.core.registry import register
from statrl_cli.envs.problem import Problem
from statrl_cli.kernel.contract import Environment
from statrl_cli.kernel.store import State

GRAVITY = 9.81
FORCE = 4.0
EULER_STEPS = 100  # in one decision
EULER_SECONDS = 0.001
TOP_SPEED = 3.0


class CarOnHill(Environment):
    start: tuple[float, float]

    def reset(self) -> State:
        return self.start

    def acceleration(self, position: float, speed: float, force: float) -> float:
        slope, bend = 2.0 * position + 1.0, 2.0
        if position >= 0.0:
            inverse = 1.0 / (1.0 + 5.0 * position * position)
            slope = inverse * math.sqrt(inverse)
            bend = -15.0 * position * slope * inverse
        return (force - GRAVITY * slope - speed * speed * slope * bend) / (1.0 + slope * slope)

    def step(self, state: State, action: int) -> tuple[float, State, bool]:
        position, speed = state
        force = FORCE if action == 1 else -FORCE
        for _ in range(EULER_STEPS):
            change = self.acceleration(position, speed, force)
            position, speed = position + EULER_SECONDS * speed, speed + EULER_SECONDS * change
        if position < -1.0 or abs(speed) > TOP_SPEED:
            return -1.0, (position, speed), True
        return (1.0 if position > 1.0 else 0.0), (position, speed), position > 1.0


@register("env")
def car_on_hill() -> Problem:
    """A weak car must reach the top of a hill, without leaving the other side or passing speed 3.

        H(p) = p^2 + p if p < 0, else p / sqrt(1 + 5 p^2)
        ds/dt = (u - 9.81 H' - s^2 H' H'') / (1 + H'^2), with u = -4 or 4 held for 0.1 s

    Reaching p > 1 pays 1, and p < -1 or |s| > 3 pays -1; both end the episode, and gamma is 0.95.
    Episodes start at rest at p = -0.5. Fitted policies are tested from a 17 by 17 grid of starts.
    """
    bounds = np.array([[-1.0, -TOP_SPEED], [1.0, TOP_SPEED]])
    grid = np.meshgrid(*np.linspace(bounds[0], bounds[1], 17).T, indexing="ij")
    return Problem(
        simulator=lambda rng: CarOnHill((-0.5, 0.0)),
        state_like=(0.0, 0.0),
        actions=("left", "right"),
        gamma=0.95,
        max_steps=1000,
        coordinate_names=("position", "speed"),
        bounds=bounds,
        test_starts=np.stack(grid, axis=-1).reshape(-1, 2),
    )
