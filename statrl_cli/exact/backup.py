"""The Bellman backup over an outcome table."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from statrl_cli.core.arrays import Array, shared
from statrl_cli.envs.model import Model
from statrl_cli.kernel.arena import Copies, alone
from statrl_cli.kernel.cache import Kernel, jit_enabled
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.kernel.part import Part, fixed_if_small

_WORTH_SPECIALISING = 100_000  # outcomes; smaller models all share one compiled kernel


class Backup(Part):
    """A model as a planner needs it. A compiled agent may hold one with writable arrays, and plan on its counts."""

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

    def value_under(self, policy: Array, state: int, gamma: float, values: Array) -> float:
        total = 0.0
        for action in range(self.actions):
            chance = policy[np.uint64(state), np.uint64(action)]
            if chance > 0.0:
                total += chance * self.action_value(state * self.actions + action, gamma, values)
        return total

    def sweep(self, gamma: float, old: Array, new: Array, backwards: bool) -> float:
        """new(s) = max_a E[r + gamma old(s')], and the largest change. `new` may be `old` itself."""
        change = 0.0
        for count in range(len(old)):
            state = len(old) - 1 - count if backwards else count
            best = -np.inf
            for action in range(self.actions):
                value = self.action_value(state * self.actions + action, gamma, old)
                best = best if best > value else value
            best = best if best > -np.inf else 0.0
            moved = abs(best - old[np.uint64(state)])
            change = change if change > moved else moved
            new[np.uint64(state)] = best
        return change


@Kernel
def _sweep(copies: Copies, gamma: float, old: Array, new: Array, backwards: bool) -> float:
    return copies.at(0).sweep(gamma, old, new, backwards)


@functools.lru_cache(maxsize=4)
def backup_of(model: Model) -> Backup:
    onward = model.probability * ~model.terminated if model.terminated.any() else model.probability
    reward = np.where(model.allowed, model.mean_reward, -np.inf).ravel()
    actions, size = model.actions, 0
    if len(onward) >= _WORTH_SPECIALISING:
        even = (model.counts == model.counts[0]).all()
        actions, size = fixed_if_small(actions), fixed_if_small(int(model.counts[0]) if even else 0, 16)
    return Backup(model.first, model.next_state, shared(onward), shared(reward), actions, size)


@functools.lru_cache(maxsize=4)
def _for_kernels(model: Model, compiled: bool) -> Copies:
    return alone(backup_of(model))


def kernel_backup(model: Model) -> Copies:
    """The model's backup as a kernel takes it."""
    return _for_kernels(model, jit_enabled.get())


@dataclass(frozen=True)
class LookAhead:
    """E[r + gamma V(s')] of every pair, never held in memory all at once."""

    model: Model
    gamma: float
    values: Array

    def max_over_actions(self, into: Array) -> float:
        """Gives the largest change."""
        return sweep(self.model, self.gamma, self.values, into)


def sweep(model: Model, gamma: float, old: Array, new: Array, backwards: bool = False) -> float:
    """`Backup.sweep`, from Python."""
    stop_if_asked()
    return float(_sweep(kernel_backup(model), float(gamma), old, new, backwards))


@functools.lru_cache(maxsize=4)
def transitions_of(model: Model) -> sparse.csr_array:
    """The chance of going on to each state: a sparse matrix with a row a pair."""
    index = (model.next_state.astype(np.int32), model.first.astype(np.int32))
    return sparse.csr_array(
        (np.array(backup_of(model).onward), *index), (model.states * model.actions, model.states)
    )


def backed_up(model: Model, gamma: float, values: Array) -> Array:
    """Q(s, a) = E[r + gamma V(s')], for one V or a stack of them."""
    ahead = (transitions_of(model) @ values.T).T
    return (backup_of(model).reward + gamma * ahead).reshape(*values.shape, model.actions)


def chain_of(model: Model, policy: Array) -> tuple[sparse.csr_array, Array]:
    """A policy's sparse matrix of moves between states, and its mean reward in each."""
    pairs = np.flatnonzero(policy)
    shape = (model.states, model.states * model.actions)
    chooser = sparse.csr_array((policy.ravel()[pairs], (pairs // model.actions, pairs)), shape)
    return chooser @ transitions_of(model), (policy * model.mean_reward).sum(axis=1)
