"""The simulator of every finite problem. It draws an outcome in constant time, by Walker's alias method."""

import functools
from typing import Any

import numpy as np

from statrl_cli.arrays import Array, shared
from statrl_cli.envs.model import Model
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.contract import Environment
from statrl_cli.kernel.part import Fixed, Part, fixed_if_small, record
from statrl_cli.kernel.random import Random

_OUTCOME = record(reward="f8", next_state="u4", terminated="?").dtype
_COIN = record(keep="u4", alias="u4").dtype  # keep this row if a draw is below `keep`, else take `alias`


@Kernel
def _fill_aliases(first: Array, weight: Array, keep: Array, alias: Array, stack: Array) -> None:
    for group in range(len(first) - 1):
        begin, end = first[group], first[group + 1]
        light, heavy = begin, end  # two stacks that grow towards each other
        for row in range(begin, end):
            weight[row] *= end - begin
            keep[row], alias[row] = 0, row
            if weight[row] < 1.0:
                stack[light] = row
                light += 1
            else:
                heavy -= 1
                stack[heavy] = row
        while light > begin and heavy < end:
            small, large = stack[light - 1], stack[heavy]
            keep[small], alias[small] = min(max(weight[small], 0.0) * 2.0**32, 2.0**32 - 1), large
            weight[large] -= 1.0 - weight[small]
            if weight[large] < 1.0:
                stack[light - 1] = large
                heavy += 1
            else:
                light -= 1


class Lottery(Part):
    """Draws one row from a group of rows."""

    first: Array
    coins: Array
    size: int  # of every group, or 0 if they differ

    def draw(self, group: int, rng: Random) -> Any:
        if self.size == 1:
            return np.uint64(group)
        begin, size = group * self.size, self.size
        if self.size == 0:
            begin = np.int64(self.first[np.uint64(group)])  # type: ignore[assignment]
            size = np.int64(self.first[np.uint64(group + 1)]) - begin  # type: ignore[assignment]
        which, toss = rng.halves()
        row = begin + (which * size >> 32)
        coin = self.coins[np.uint64(row)]
        kept, other = np.int64(toss < coin.keep), np.int64(coin.alias)
        return np.uint64(other ^ ((other ^ row) & -kept))  # a choice that cannot become a branch


def lottery(counts: Array, probability: Array) -> Lottery:
    """A lottery among consecutive groups of these sizes, none of them empty."""
    first = np.append(0, np.cumsum(counts))
    size = int(counts[0]) if (counts == counts[0]).all() else 0
    coins = np.zeros(len(probability) if size != 1 else 0, _COIN)
    if size != 1:
        keep, alias, stack = np.zeros((3, len(probability)), np.uint32)
        _fill_aliases(first, np.array(probability, float), keep, alias, stack)
        coins["keep"], coins["alias"] = keep, alias
    return Lottery(shared(first, np.uint32), shared(coins), Fixed(size if size <= 4 else 0))


class Sampler(Environment):
    outcomes: Array
    moves: Lottery
    actions: int
    starts: Array
    openings: Lottery
    noise: Array
    noisy: int
    endings: Array  # the problem's own metrics, by the last state acted in
    rng: Random

    def reset(self) -> int:
        return np.int64(self.starts[self.openings.draw(0, self.rng)])  # type: ignore[return-value]

    def step(self, state: int, action: int) -> tuple[float, int, bool]:
        row = self.moves.draw(state * self.actions + action, self.rng)
        outcome = self.outcomes[row]
        reward = outcome.reward
        if self.noisy and self.noise[row] > 0:
            reward += self.noise[row] * self.rng.normal()
        return reward, np.int64(outcome.next_state), outcome.terminated  # type: ignore[return-value]

    def measure(self, which: int, state: int, next_state: int) -> float:
        return self.endings[state, which]


def starting_from(sampler: Sampler, start: Array) -> Sampler:
    """The same simulator with another distribution of first states."""
    states = np.flatnonzero(start)
    openings = lottery(np.array([len(states)]), start[states] / start.sum())
    return sampler._replace(starts=shared(states, np.uint32), openings=openings)


@functools.lru_cache(maxsize=8)
def sampler_of(model: Model) -> Sampler:
    """A model's simulator, but for its stream. An action that a state lacks ends the episode with NaN."""
    widest = int(model.counts.max())
    counts = np.full_like(model.counts, widest) if widest <= 4 else np.maximum(model.counts, 1)
    first = np.cumsum(counts) - counts
    rows = first[model.pair] + np.arange(len(model.pair)) - model.first[model.pair]
    outcomes, probability = np.zeros(counts.sum(), _OUTCOME), np.zeros(counts.sum())
    outcomes["reward"], outcomes["terminated"], probability[first] = np.nan, True, 1.0
    probability[rows] = model.probability
    for name in ("reward", "next_state", "terminated"):
        outcomes[name][rows] = getattr(model, name)
    noise = np.zeros(0 if model.noise is None else len(outcomes))
    if model.noise is not None:
        noise[rows] = model.noise
    unset: Any = None
    actions = fixed_if_small(model.actions)
    moves, noisy = lottery(counts, probability), Fixed(model.noise is not None)
    sampler = Sampler(shared(outcomes), moves, actions, unset, unset, shared(noise), noisy, unset, unset)
    return starting_from(sampler, model.start)
