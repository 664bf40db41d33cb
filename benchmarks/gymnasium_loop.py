"""Gymnasium against plain NumPy loops. Run alone with `python benchmarks/gymnasium_loop.py`."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np

import statrl_cli as statrl

ALPHA, EPSILON = 0.05, 0.1
TILINGS, TILES = 8, 4
STEPS = 20_000  # of one run
PARALLEL_RUNS = 40  # enough that starting a process counts for little


def numpy_loop(
    env: Any, weights: np.ndarray, rows_of: Callable[[Any], Any], values_of: Callable[[Any], Any]
) -> None:
    rng, rows = np.random.default_rng(0), rows_of(env.reset(seed=0)[0])
    for _ in range(STEPS):
        values = values_of(rows)
        action = int(rng.integers(len(values)) if rng.random() < EPSILON else values.argmax())
        observation, reward, terminated, truncated, _ = env.step(action)
        next_rows = rows_of(observation)
        target = reward if terminated else reward + values_of(next_rows).max()
        weights[rows, action] += ALPHA * (target - values[action])
        rows = rows_of(env.reset()[0]) if terminated or truncated else next_rows


def numpy_table() -> None:
    table = np.zeros((32 * 11 * 2, 2))
    numpy_loop(
        gymnasium.make("Blackjack-v1"),
        table,
        lambda hand: (hand[0] * 11 + hand[1]) * 2 + hand[2],
        table.__getitem__,
    )


def numpy_tiles() -> None:
    env = gymnasium.make("Acrobot-v1")
    low, high, axes = env.observation_space.low, env.observation_space.high, np.arange(6)
    factor, places = TILES / (high - low), (TILES + 1) ** axes
    shifts = np.outer(np.arange(TILINGS), 2 * axes + 1) % TILINGS / TILINGS
    firsts = np.arange(TILINGS) * (TILES + 1) ** len(axes)
    weights = np.zeros((TILINGS * (TILES + 1) ** len(axes), 3))

    def active(observation: np.ndarray) -> np.ndarray:
        return ((observation - low) * factor + shifts).astype(int) @ places + firsts

    numpy_loop(env, weights, active, lambda rows: weights[rows].sum(axis=0))


def ours(name: str, value: Any, runs: int, jobs: int) -> None:
    agent = {"type": "q_learning", "alpha": ALPHA, "epsilon": EPSILON, "value": value}
    spec = {
        "env": {"type": "gymnasium", "id": name},
        "agents": {"Q": agent},
        "runs": runs,
        "steps": STEPS,
        "points": 10,
    }
    statrl.sweep(statrl.build(spec), jobs=jobs)


def seconds(clock: Callable[[], float], work: Callable[..., None], *arguments: Any) -> float:
    began = clock()
    work(*arguments)
    return clock() - began


def measure() -> Iterator[tuple[str, float, str]]:
    tiles = {"type": "linear", "features": {"type": "tiles", "tilings": TILINGS, "tiles": TILES}}
    for name, value, plain in (("Blackjack-v1", "table", numpy_table), ("Acrobot-v1", tiles, numpy_tiles)):
        turns = [
            (seconds(time.process_time, plain), seconds(time.process_time, ours, name, value, 1, 1))
            for _ in range(4)
        ]
        theirs, alone = np.min(turns, axis=0)
        yield f"{name}: steps a second over a NumPy loop, one core", theirs / alone, "at least 1"
        together = seconds(time.perf_counter, ours, name, value, PARALLEL_RUNS, 2) / PARALLEL_RUNS
        yield f"{name}: the same on two cores", theirs / together, "nearly 2"


if __name__ == "__main__":
    for what, figure, target in measure():
        print(f"{what}: {figure:.3g} (target: {target})")
