import numpy as np
import pytest
from lab import within_error
from numba.core.errors import TypingError
from scipy import stats

from statrl_cli import InputError
from statrl_cli.core.arrays import shared
from statrl_cli.kernel import series
from statrl_cli.kernel.arena import Arena
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.part import Fixed, Part
from statrl_cli.kernel.random import Random, starting_states


class Counter(Part):
    count: np.ndarray
    steps: np.ndarray
    times: int

    def tick(self):
        self.count[0] += self.steps[0] * self.times


class Allocating(Part):
    size: int

    def tick(self):
        return np.zeros(self.size).sum()


@Kernel
def tick(copies, run):
    return copies.at(run).tick()


def test_each_run_has_its_own_writable_arrays_and_shares_the_rest():
    counter = Counter(np.array([5]), shared([2]), Fixed(3))
    arena = Arena(counter, 3)
    tick(arena.copies(counter), 1)
    assert arena.stacked(counter.count).tolist() == [[5], [11], [5]]
    assert counter.count == [5]


def test_fixed_numbers_never_share_a_kernel():
    for times in (2, 7):
        counter = Counter(np.array([0]), shared([1]), Fixed(times))
        arena = Arena(counter, 1)
        tick(arena.copies(counter), 0)
        assert arena.stacked(counter.count) == [[times]]


def test_reference_counting_is_off_so_allocating_is_refused_at_the_users_line():
    part = Allocating(3)
    with pytest.raises(
        InputError, match=r"test_kernel.py, line \d+: return np.zeros[^$]*cannot make arrays[^$]*--no-jit"
    ) as refusal:
        tick(Arena(part, 1).copies(part), 0)
    assert isinstance(refusal.value.__cause__, TypingError | RuntimeError)


def test_a_users_index_is_checked_even_when_compiled():
    counter = Counter(np.zeros(0, int), shared([1]), 1)
    with pytest.raises(IndexError):
        tick(Arena(counter, 1).copies(counter), 0)


@Kernel
def fill(rng, out):
    for k in range(len(out)):
        out[k] = rng.bits()


def test_the_generator_is_the_same_compiled_and_its_bytes_are_uniform_in_pairs():
    drawn, plain = np.zeros(2**20, np.uint64), Random(np.array([7], np.uint64))
    fill(Random(np.array([7], np.uint64)), drawn)
    assert drawn[:50].tolist() == [plain.bits() for _ in range(50)]
    octets = drawn.view(np.uint8).reshape(-1, 8).astype(int)
    for first, second in ((octets[:, 3], octets[:, 7]), (octets[::2, 7], octets[1::2, 7])):
        assert 1e-6 < stats.chisquare(np.bincount(first * 256 + second, minlength=2**16)).pvalue < 1 - 1e-6


def test_draws_have_the_right_moments():
    rng = Random(starting_states(0, range(1), 0))
    normal = np.array([rng.normal() for _ in range(4000)])
    assert within_error(np.column_stack([normal, normal**2]), [0, 1])
    assert within_error(np.eye(3)[[rng.below(3) for _ in range(4000)]], 1 / 3)


def test_a_stream_depends_on_the_seed_the_run_and_its_purpose_alone():
    assert starting_states(1, range(10), 0)[7] == starting_states(1, range(7, 8), 0)[0]
    assert (
        len(
            {
                int(state)
                for seed in (1, 2)
                for purpose in (0, 1)
                for state in starting_states(seed, range(50), purpose)
            }
        )
        == 200
    )


def test_the_series_match_the_library_within_their_bounds():
    wide, small = np.linspace(-3.7, 3.7, 999), np.linspace(-0.5, 0.5, 999)
    assert series.cosine(wide) == pytest.approx(np.cos(wide), abs=1e-13)
    assert np.array(series.small_sine_and_cosine(small)) == pytest.approx(
        np.array([np.sin(small), np.cos(small)]), abs=1e-15
    )
