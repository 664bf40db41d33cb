"""Which episodes can end. Without discounting, a value is a sum that must."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import Model
from statrl_cli.exact.backup import chain_of, transitions_of


class NeverEnds(Exception):
    """From this state, rewards go on for ever."""

    def __init__(self, state: int) -> None:
        super().__init__(state)
        self.state = state


def next_towards(moves: Any, goals: Array) -> Array:
    """Each state's next one on a shortest way to a goal: len(goals) at a goal, negative if there is no way."""
    count = len(goals)
    edges = moves.tocoo()
    possible, ends = edges.data > 0, np.flatnonzero(goals)
    heads, tails = (
        np.append(edges.col[possible], np.full(len(ends), count)),
        np.append(edges.row[possible], ends),
    )
    reverse = sparse.csr_array((np.ones(len(heads)), (heads, tails)), (count + 1, count + 1))
    return csgraph.breadth_first_order(reverse, count)[1][:count]


def exits(model: Model, policy: Array) -> Array:
    """The states in which an episode of this policy may end."""
    return ((policy * model.pair_means(model.terminated)).sum(axis=1) > 0) | ~policy.any(axis=1)


def idle_actions(model: Model) -> Array:
    """The actions with which one can go on for ever, earning nothing."""
    idle = model.allowed & (model.mean_reward == 0)
    while idle.any():
        leaving = (transitions_of(model) @ (~idle.any(axis=1)).astype(float)).reshape(idle.shape) > 0
        if not (idle & leaving).any():
            break
        idle &= ~leaving
    return idle


def make_ending(model: Model, chosen: Array | None = None) -> Array:
    """An action for each state that heads for an exit. Those `chosen` are kept wherever they end already."""
    if chosen is None:
        chosen, ending = np.zeros(model.states, int), ~model.allowed.any(axis=1)
    else:
        policy = (np.arange(model.actions) == chosen[:, None]) * model.allowed.astype(float)
        ending = next_towards(chain_of(model, policy)[0], exits(model, policy)) >= 0
    if ending.all():
        return chosen
    anything = model.allowed.astype(float)
    heading = next_towards(chain_of(model, anything)[0], exits(model, anything) | ending)
    if (heading < 0).any():
        raise NeverEnds(int(np.argmax(heading < 0)))
    # The likeliest way, since a policy that ends only by a run of accidents has values too large to solve for.
    helps = model.terminated | (model.next_state == heading[model.pair // model.actions])
    return np.where(ending, chosen, model.pair_means(helps).argmax(axis=1))
