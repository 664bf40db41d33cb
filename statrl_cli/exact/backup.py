"""The Bellman backup over an outcome table."""

import functools
from typing import Any

import numpy as np
from scipy import sparse

from statrl_cli.core.arrays import Array, shared
from statrl_cli.envs.model import Model
from statrl_cli.kernel.arena import alone
from statrl_cli.kernel.cache import Kernel
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.kernel.part import Part, fixed_if_small

_WORTH_SPECIALISING = 100_000  # outcomes; smaller models all share one compiled kernel


class Backup(Part):
    first: Array
    next_state: Array
    onward: Array  # an outcome's probability, or 0 if it terminates
    reward: Array  # by pair; -inf for an action that the state lacks
    actions: int
    size: int  # the outcomes of every pair, or 0 if they differ

    def action_value(self, pair: int, gamma: float, values: Array) -> float:
        begin, size, ahead = pair * self.size, self.size, 0.0
        if self.size == 0:
            begin = int(np.int64(self.first[np.uint64(pair)]))
            size = int(np.int64(self.first[np.uint64(pair + 1)])) - begin
        for k in range(size):
            row = np.uint64(begin + k)
            ahead += self.onward[row] * values[self.next_state[row]]
        return self.reward[np.uint64(pair)] + gamma * ahead


@Kernel
def _sweep(copies: Any, gamma: float, old: Array, new: Array, backwards: bool) -> float:
    backup, change = copies.at(0), 0.0
    for count in range(len(old)):
        state = len(old) - 1 - count if backwards else count
        best = -np.inf
        for action in range(backup.actions):
            value = backup.action_value(state * backup.actions + action, gamma, old)
            best = best if best > value else value
        best = best if best > -np.inf else 0.0
        moved = abs(best - old[np.uint64(state)])
        change = change if change > moved else moved
        new[np.uint64(state)] = best
    return change


@functools.lru_cache(maxsize=4)
def backup_of(model: Model) -> Backup:
    onward = model.probability * ~model.terminated if model.terminated.any() else model.probability
    reward = np.where(model.allowed, model.mean_reward, -np.inf).ravel()
    actions, size = model.actions, 0
    if len(onward) >= _WORTH_SPECIALISING:
        even = (model.counts == model.counts[0]).all()
        actions, size = fixed_if_small(actions), fixed_if_small(int(model.counts[0]) if even else 0, 16)
    return Backup(model.first, model.next_state, shared(onward), shared(reward), actions, size)


def sweep(model: Model, gamma: float, old: Array, new: Array, backwards: bool = False) -> float:
    """new(s) = max_a E[r + gamma old(s')], and the largest change. `new` may be `old` itself."""
    stop_if_asked()
    return float(_sweep(alone(backup_of(model)), float(gamma), old, new, backwards))


@functools.lru_cache(maxsize=4)
def transitions_of(model: Model) -> Any:
    """The chance of going on to each state: a sparse matrix with a row a pair."""
    index = (model.next_state.astype(np.int32), model.first.astype(np.int32))
    return sparse.csr_array(
        (np.array(backup_of(model).onward), *index), (model.states * model.actions, model.states)
    )


def backed_up(model: Model, gamma: float, values: Array) -> Array:
    """Q(s, a) = E[r + gamma V(s')], for one V or a stack of them."""
    ahead = (transitions_of(model) @ values.T).T
    return (backup_of(model).reward + gamma * ahead).reshape(*values.shape, model.actions)


def chain_of(model: Model, policy: Array) -> tuple[Any, Array]:
    """A policy's sparse matrix of moves between states, and its mean reward in each."""
    pairs = np.flatnonzero(policy)
    shape = (model.states, model.states * model.actions)
    chooser = sparse.csr_array((policy.ravel()[pairs], (pairs // model.actions, pairs)), shape)
    return chooser @ transitions_of(model), (policy * model.mean_reward).sum(axis=1)
