"""Which episodes can end. Without discounting, a value is a sum that must."""

import functools

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import Model
from statrl_cli.exact.backup import chain_of, transitions_of
from statrl_cli.kernel.cache import Kernel


class NeverEnds(Exception):
    """From this state, rewards go on for ever."""

    def __init__(self, state: int) -> None:
        super().__init__(state)
        self.state = state


def next_towards(moves: sparse.sparray, goals: Array) -> Array:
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
    return np.asarray(((policy > 0) & model.may_end).any(axis=1) | ~policy.any(axis=1))


@Kernel
def _search(
    first: Array, next_state: Array, ends: Array, start: Array, policy: Array, work: Array, links: Array
) -> tuple[int, int]:
    """Searches forwards from the start, chaining the moves into each state, then back along them from the exits."""
    mark, reached, ending, last_in = (
        work[0],
        work[1],
        work[2],
        work[3],
    )  # a mark is 1 if reached, 2 if it can end
    actions, found, freed, moves, at = policy.shape[1], 0, 0, 0, 0
    for state in range(len(start)):
        if start[state] > 0.0:
            mark[state], reached[found] = 1, state
            found += 1
    while at < found:
        state, acts = reached[at], False
        at += 1
        for action in range(actions):
            pair = state * actions + action
            for row in range(first[pair], first[pair + 1] if policy[state, action] > 0.0 else first[pair]):
                acts, onward = True, next_state[row]
                if ends[row]:
                    mark[state] = 2
                    continue
                moves += 1
                links[moves, 0], links[moves, 1], last_in[onward] = state, last_in[onward], moves
                if mark[onward] == 0:
                    mark[onward], reached[found] = 1, onward
                    found += 1
        if mark[state] == 2 or not acts:
            mark[state], ending[freed] = 2, state
            freed += 1
    at = 0
    while at < freed:
        move = last_in[ending[at]]
        at += 1
        while move:
            state, move = links[move, 0], links[move, 1]
            if mark[state] == 1:
                mark[state], ending[freed] = 2, state
                freed += 1
    return found, freed


def reach(model: Model, policy: Array) -> tuple[Array, bool]:
    """The states that a policy can get to from the start, and whether one of them has no way to an exit."""
    work, links = np.zeros((4, model.states), np.int32), np.empty((len(model.reward) + 1, 2), np.int32)
    moves = (model.first, model.next_state, model.terminated)
    found, freed = _search(*moves, model.start, np.array(policy, float, order="C"), work, links)
    return np.sort(work[1, :found]), freed < found


@Kernel
def _peel(first_in: Array, pairs_in: Array, kept: Array, left: Array, dropped: Array, count: int) -> None:
    """Drops every pair that may lead to a dropped state, and every state that has no pair left."""
    actions, at = len(kept) // len(left), 0
    while at < count:
        for entry in range(first_in[dropped[at]], first_in[dropped[at] + 1]):
            pair = pairs_in[entry]
            if kept[pair]:
                kept[pair], state = False, pair // actions
                left[state] -= 1
                if left[state] == 0:
                    dropped[count] = state
                    count += 1
        at += 1


def lasting(model: Model, among: Array) -> Array:
    """Those of these actions with which, using no others, one can be sure never to end."""
    kept = np.array(among & model.allowed & ~model.may_end, order="C")
    if kept.any():
        into, left = transitions_of(model).tocsc(), kept.sum(axis=1)
        dropped = np.argsort(left > 0, kind="stable")
        _peel(into.indptr, into.indices, kept.ravel(), left, dropped, int((left == 0).sum()))
    return kept


@functools.lru_cache(maxsize=4)
def free_loops(model: Model) -> Array:
    """The actions with which one can go on for ever, earning nothing."""
    return lasting(model, model.mean_reward == 0)


def earning_chain(model: Model, gamma: float, policy: Array) -> tuple[sparse.csr_array, Array]:
    """`chain_of`, with I - gamma P invertible: at gamma 1, an episode ends once it has nothing left to earn."""
    moves, reward = chain_of(model, policy)
    if gamma < 1 or model.horizon:
        return moves, reward
    earning = next_towards(moves, reward != 0) >= 0
    stuck = next_towards(moves, exits(model, policy) | ~earning) < 0
    if stuck.any():
        raise NeverEnds(int(np.argmax(stuck)))
    return sparse.diags_array(earning.astype(float)) @ moves, reward


def make_ending(model: Model, chosen: Array | None = None) -> Array:
    """An action for each state that heads for an exit. Those `chosen` are kept wherever they end already."""
    if chosen is None:
        chosen, ending = np.zeros(model.states, int), ~model.allowed.any(axis=1)
    else:
        policy = model.policy_taking(chosen)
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
