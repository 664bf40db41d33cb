"""Dynamic programming. A policy is an array of probabilities by state and action."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import Model
from statrl_cli.exact.backup import backed_up, chain_of, sweep
from statrl_cli.exact.ending import NeverEnds, exits, idle_actions, make_ending, next_towards
from statrl_cli.exact.linear import solve
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.learning.choosing import softened

MAX_SWEEPS = 10_000_000
PLAIN_ROUNDS = 20
LARGE = 10_000  # states
LOOK_AHEAD_SWEEPS = 200


def evaluate(model: Model, gamma: float, policy: Array, guess: Array | None = None) -> Array:
    """V = r + gamma P V, solved. Raises NeverEnds if a value is an endless sum."""
    moves, reward = chain_of(model, policy)
    if model.horizon:
        values, size = np.zeros(model.states), model.states // model.horizon
        for end in range(model.states, 0, -size):
            values[end - size : end] = reward[end - size : end] + gamma * (moves[end - size : end] @ values)
        return values
    if gamma == 1:
        earning = next_towards(moves, reward != 0) >= 0
        stuck = next_towards(moves, exits(model, policy) | ~earning) < 0
        if stuck.any():
            raise NeverEnds(int(np.argmax(stuck)))
        moves = sparse.diags_array(earning.astype(float)) @ moves
    return solve(gamma * moves, reward, guess)


def occupancy(model: Model, gamma: float, policy: Array) -> Array:
    """The sum over t of gamma^t P(S_t = s). Where that is endless, a multiple of the long-run shares."""
    moves, _ = chain_of(model, policy)
    if gamma == 1 and (next_towards(moves, exits(model, policy)) < 0).any():
        gamma = 1 - 1e-9
    return np.maximum(solve(gamma * moves.T, np.array(model.start)), 0) * model.allowed.any(axis=1)


def settled(change: float, values: Array, gamma: float, tolerance: float) -> bool:
    """Whether the last change bounds the error by `tolerance`. At gamma 1 there is no such bound."""
    wanted = tolerance * max(1 - gamma, 1e-3)
    return change <= wanted or (change < 1e-6 and change <= 4e-16 * np.abs(values).max())


def value_sweeps(model: Model, gamma: float, tolerance: float = 1e-9) -> Iterator[tuple[Array, bool]]:
    """Value iteration from 0: each sweep's values, good until the next, and whether they have settled."""
    old, new = np.zeros((2, model.states))
    for _ in range(MAX_SWEEPS):
        change = sweep(model, gamma, old, new)
        done = settled(change, new, gamma, tolerance)
        yield new, done
        if done:
            return
        old, new = new, old


def backward_induction(model: Model, gamma: float) -> Array:
    """With a horizon, later states come later in the table, so one sweep from its end is exact."""
    values = np.zeros(model.states)
    sweep(model, gamma, values, values, backwards=True)
    return values


def _swept(model: Model, gamma: float, values: Array, enough: float) -> Array:
    for count in range(LOOK_AHEAD_SWEEPS):
        if sweep(model, gamma, values, values, backwards=count % 2 == 1) <= enough:
            break
    return values


def _as_if_certain(model: Model, gamma: float) -> Array:
    """A first guess: the best actions if the likeliest outcomes were sure. Then one sweep carries news far."""
    likeliest = np.lexsort((model.probability, model.pair))[model.first[1:][model.counts > 0] - 1]
    pair = model.pair[likeliest]
    outcomes = (
        model.next_state[likeliest],
        1.0,
        model.mean_reward.ravel()[pair],
        model.terminated[likeliest],
    )
    certain = Model.from_columns(
        (model.states, model.actions), model.start, pair // model.actions, pair % model.actions, *outcomes
    )
    worst = np.full(model.states, min(certain.reward.min(), 0) / (1 - gamma))
    return backed_up(certain, gamma, _swept(certain, gamma, worst, 0.0)).argmax(axis=1)


def policy_rounds(
    model: Model, gamma: float, chosen: Array | None = None, epsilon: float = 0.0, look_ahead: bool = False
) -> Iterator[tuple[Array, Array, bool]]:
    """Policy iteration among epsilon-greedy policies: each policy, its values, and whether it is the best.

    News travels one state a round, so a long chain needs as many rounds as states. With `look_ahead`,
    a search that is large or drags on improves on values that have first been swept in both directions.
    """
    states, values = np.arange(model.states), np.zeros(model.states)
    patience = MAX_SWEEPS if epsilon or not look_ahead else PLAIN_ROUNDS * (model.states < LARGE)
    idle, resting = np.zeros_like(model.allowed), np.zeros(model.states, bool)
    if gamma == 1:
        chosen = make_ending(model, chosen)
        idle = idle if epsilon else idle_actions(model)
    elif chosen is None:
        chosen = (
            _as_if_certain(model, gamma) if patience == 0 else backed_up(model, gamma, values).argmax(axis=1)
        )
    for count in range(MAX_SWEEPS):
        stop_if_asked()
        policy = softened(
            (np.arange(model.actions) == chosen[:, None]) & model.allowed, model.allowed, epsilon
        )
        values = evaluate(model, gamma, policy * ~resting[:, None], values)
        q, margin = backed_up(model, gamma, values), 1e-11 * np.abs(values).max()
        held = np.where(resting, 0.0, q[states, chosen])
        better = q.max(axis=1) > held + margin  # rounding is no reason to switch, or ties would cycle
        giving_up = idle.any(axis=1) & ~better & (held < -margin)
        done = not (better.any() or giving_up.any())
        yield policy, values, done
        if done:
            return
        if count >= patience and not resting.any():
            q = backed_up(model, gamma, _swept(model, gamma, values.copy(), margin))
            further = q.max(axis=1) > q[states, chosen] + margin
            if further.any() and count % 10 != 9:  # a plain round now and then guarantees progress
                chosen = np.where(further, q.argmax(axis=1), chosen)
                chosen = make_ending(model, chosen) if gamma == 1 else chosen
                continue
            q = backed_up(model, gamma, values)
        chosen = np.where(better, q.argmax(axis=1), np.where(giving_up, idle.argmax(axis=1), chosen))
        resting = (resting & ~better) | giving_up


def best_policy(model: Model, gamma: float, epsilon: float = 0.0) -> tuple[Array, Array]:
    """The best epsilon-greedy policy, and its values."""
    return deque(policy_rounds(model, gamma, epsilon=epsilon, look_ahead=True), maxlen=1)[0][:2]


def optimal_values(model: Model, gamma: float) -> Array:
    return backward_induction(model, gamma) if model.horizon else best_policy(model, gamma)[1]
