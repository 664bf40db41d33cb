"""Random streams that depend on the seed and the run's number alone."""

import functools
import math
from enum import IntEnum

import numpy as np

from statrl_cli.arrays import Array
from statrl_cli.kernel.compiler import helper
from statrl_cli.kernel.part import Part

# Every operand is cast: mixed signed and unsigned arithmetic differs between compiled and plain code.
U = np.uint64
_INCREMENT = U(0x9E3779B97F4A7C15)


class Stream(IntEnum):
    ENVIRONMENT = 0
    AGENT = 1
    TEST_ENVIRONMENT = 2
    TEST_AGENT = 3
    BATCH = 4


@helper
def scramble(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> U(30))) * U(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
    return z ^ (z >> U(31))


class Random(Part):
    """The SplitMix64 generator (Steele, Lea and Flood, 2014)."""

    state: Array

    def bits(self) -> np.uint64:
        self.state[0] += _INCREMENT
        return scramble(self.state[0])

    def halves(self) -> tuple[int, int]:
        """Two independent integers below 2^32, for the price of one."""
        bits = self.bits()
        return np.int64(bits >> U(32)), np.int64(bits & U(0xFFFFFFFF))  # type: ignore[return-value]

    def uniform(self) -> float:
        """A number in [0, 1)."""
        return float(np.int64(self.bits() >> U(11))) * 2.0**-53

    def below(self, count: int) -> int:
        """One of 0, 1, ..., count - 1."""
        return self.halves()[0] * count >> 32

    def normal(self) -> float:
        radius = math.sqrt(-2.0 * math.log(1.0 - self.uniform()))
        return radius * math.cos(2.0 * math.pi * self.uniform())


def unseeded() -> Random:
    """A stream whose state the engine sets for each run."""
    return Random(np.zeros(1, U))


@functools.lru_cache(maxsize=4096)
def _key(seed: int, purpose: tuple[int, ...]) -> np.uint64:
    return U(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, U)[0])


def starting_states(seed: int, runs: range, *purpose: int) -> Array:
    """The first state of one stream in each of these runs."""
    numbers = np.arange(runs.start + 1, runs.stop + 1, dtype=U)
    return np.asarray(scramble(_key(seed, purpose) + numbers * _INCREMENT))  # type: ignore[arg-type]
