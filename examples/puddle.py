"""A walk across a square with a puddle in it, as an example of an environment with continuous states."""

import numpy as np

from statrl_cli.extend import Environment, NonNegative, Problem, Random, register

Point = tuple[float, float]
STRIDE = 0.05


class Puddle(Environment):
    noise: float
    rng: Random

    def reset(self) -> Point:
        return 0.2 * self.rng.uniform(), 0.2 * self.rng.uniform()

    def moved(self, place: float, direction: int) -> float:
        return min(max(place + STRIDE * direction + self.noise * self.rng.normal(), 0.0), 1.0)

    def step(self, state: Point, action: int) -> tuple[float, Point, bool]:
        x = self.moved(state[0], (0, 1, 0, -1)[action])
        y = self.moved(state[1], (1, 0, -1, 0)[action])
        wet = (x - 0.5) ** 2 + (y - 0.5) ** 2 < 0.2**2
        return -10.0 if wet else -1.0, (x, y), x + y > 1.8


@register("env")
def puddle(noise: NonNegative = 0.01) -> Problem:
    """Reach the top right corner. A step pays -1, or -10 in the puddle.

    Parameters:
        noise: the standard deviation of each move
    """
    return Problem(
        simulator=lambda rng: Puddle(noise, rng),
        state_like=(0.0, 0.0),
        actions=("up", "right", "down", "left"),
        coordinate_names=("x", "y"),
        bounds=np.array([[0, 0], [1, 1]]),
        good_episodes="short",
    )
