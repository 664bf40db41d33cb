"""Random streams that depend on the seed and the run's number alone."""

import functools
import math
from enum import IntEnum
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from statrl_cli.core.arrays import Array
from statrl_cli.kernel.compiler import compiled_as, helper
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
    """SplitMix64's mixing function (Steele, Lea and Flood, 2014)."""
    z = (z ^ (z >> U(30))) * U(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> U(27))) * U(0x94D049BB133111EB)
    return z ^ (z >> U(31))


def _generate_folded(a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(factor, wide) for factor in args))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), generate


@compiled_as(_generate_folded)
def _folded_product(a: np.uint64, b: np.uint64) -> np.uint64:
    high, low = divmod(int(a) * int(b), 2**64)
    return U(high ^ low)


class Luck(Part):
    """One draw, split so as to settle two independent questions."""

    which: int
    toss: int

    def chance(self, probability: float) -> bool:
        return self.toss < int(probability * 2.0**32)

    def below(self, count: int) -> int:
        return self.which * int(np.int64(count)) >> 32


class Random(Part):
    """Wang Yi's wyrand generator: a counter, mixed by one wide multiplication."""

    state: Array

    def bits(self) -> np.uint64:
        self.state[0] += U(0xA0761D6478BD642F)
        return _folded_product(self.state[0], self.state[0] ^ U(0xE7037ED1A0B428DB))

    def halves(self) -> tuple[int, int]:
        """Two independent integers below 2^32, for the price of one."""
        bits = self.bits()
        return np.int64(bits >> U(32)), np.int64(bits & U(0xFFFFFFFF))  # type: ignore[return-value]

    def luck(self) -> Luck:
        which, toss = self.halves()
        return Luck(which, toss)

    def chance(self, probability: float) -> bool:
        """True with this probability."""
        return self.uniform() < probability

    def uniform(self) -> float:
        """A number in [0, 1)."""
        return float(np.int64(self.bits() >> U(11))) * 2.0**-53

    def below(self, count: int) -> int:
        """One of 0, 1, ..., count - 1."""
        return self.luck().below(count)

    def normal(self) -> float:
        radius = math.sqrt(-2.0 * math.log(1.0 - self.uniform()))
        return radius * math.cos(2.0 * math.pi * self.uniform())

    def gamma(self, shape: float) -> float:
        """Of scale 1, by Marsaglia and Tsang's method. A shape below 1 borrows from the one above it."""
        boost = (1.0 - self.uniform()) ** (1.0 / shape) if shape < 1.0 else 1.0
        base = (shape + 1.0 if shape < 1.0 else shape) - 1.0 / 3.0
        while True:
            x = self.normal()
            cube = (1.0 + x / math.sqrt(9.0 * base)) ** 3
            if cube <= 0.0:
                continue
            if not math.log(1.0 - self.uniform()) >= 0.5 * x * x + base * (1.0 - cube + math.log(cube)):
                return boost * base * cube

    def beta(self, a: float, b: float) -> float:
        wins, losses = self.gamma(a), self.gamma(b)
        return wins / (wins + losses) if wins + losses > 0.0 else float(self.chance(a / (a + b)))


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
