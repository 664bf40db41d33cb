"""The solver behind every exact answer, built for any size and shape of problem.

A policy is an array of probabilities by state and action, and `chosen` an action for each state.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import Model
from statrl_cli.exact.backup import backed_up, chain_of, sweep
from statrl_cli.exact.ending import earning_chain, exits, free_loops, make_ending, next_towards
from statrl_cli.exact.linear import solve
from statrl_cli.kernel.driver import stop_if_asked
from statrl_cli.learning.choosing import softened

MAX_SWEEPS = 10_000_000
PLAIN_ROUNDS = 20
LARGE = 10_000  # states
LOOK_AHEAD_SWEEPS = 200


def evaluate(model: Model, gamma: float, policy: Array, guess: Array | None = None) -> Array:
    """V = r + gamma P V, solved. Raises NeverEnds if a value is an endless sum."""
    moves, reward = earning_chain(model, gamma, policy)
    return solve(gamma * moves, reward, guess)


def occupancy(model: Model, gamma: float, policy: Array) -> Array:
    """The sum over t of gamma^t P(S_t = s). Where that is endless, a multiple of the long-run shares."""
    moves, _ = chain_of(model, policy)
    if gamma == 1 and (next_towards(moves, exits(model, policy)) < 0).any():
        gamma = 1 - 1e-9
    return np.maximum(solve(gamma * moves.T, np.array(model.start)), 0) * model.allowed.any(axis=1)


def rounding(values: Array) -> float:
    """A gain this small is no reason to switch actions, or ties would cycle."""
    return 1e-11 * float(np.abs(values).max())


def first_actions(model: Model, gamma: float, chosen: Array | None = None) -> Array:
    """Where policy iteration may start: from `chosen`, or else from the best immediate rewards.

    At gamma 1 the policy must end. It must also idle wherever that beats its value, since a free loop
    only ever ties with the action held, and so no improvement would find it.
    """
    if gamma < 1:
        return backed_up(model, gamma, np.zeros(model.states)).argmax(axis=1) if chosen is None else chosen
    chosen = make_ending(model, chosen)
    if (model.mean_reward < 0).any() and (idle := free_loops(model)).any():
        values = evaluate(model, gamma, model.policy_taking(chosen))
        return np.where(idle.any(axis=1) & (values < -rounding(values)), idle.argmax(axis=1), chosen)
    return chosen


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


def plain_rounds(model: Model) -> int:
    """How many rounds to try before looking ahead, which on most small problems would gain nothing."""
    return PLAIN_ROUNDS if model.states < LARGE else 0


def policy_rounds(
    model: Model, gamma: float, chosen: Array | None, plain: int, epsilon: float = 0.0
) -> Iterator[tuple[Array, Array, bool]]:
    """Policy iteration among epsilon-greedy policies: each policy, its values, and whether it is the best.

    News travels one state a round, so a long chain needs as many rounds as states. After so many `plain`
    rounds, it therefore improves on values that have first been swept in both directions.
    """
    states, values = np.arange(model.states), np.zeros(model.states)
    if chosen is None and gamma < 1 and not plain:
        chosen = _as_if_certain(model, gamma)
    chosen = first_actions(model, gamma, chosen)
    for count in range(MAX_SWEEPS):
        stop_if_asked()
        policy = softened(model.policy_taking(chosen), model.allowed, epsilon)
        values = evaluate(model, gamma, policy, values)
        q, margin = backed_up(model, gamma, values), rounding(values)
        better = q.max(axis=1) > q[states, chosen] + margin
        yield policy, values, not better.any()
        if not better.any():
            return
        if count >= plain and count % 10 != 9:  # a plain round now and then guarantees progress
            ahead = backed_up(model, gamma, _swept(model, gamma, values.copy(), margin))
            further = ahead.max(axis=1) > ahead[states, chosen] + margin
            if further.any():
                chosen = first_actions(model, gamma, np.where(further, ahead.argmax(axis=1), chosen))
                continue
        chosen = np.where(better, q.argmax(axis=1), chosen)


def best_policy(model: Model, gamma: float, epsilon: float = 0.0) -> tuple[Array, Array]:
    """The best epsilon-greedy policy, and its values."""
    plain = MAX_SWEEPS if epsilon else plain_rounds(model)
    return deque(policy_rounds(model, gamma, None, plain, epsilon), maxlen=1)[0][:2]


def optimal_values(model: Model, gamma: float) -> Array:
    if not model.horizon:
        return best_policy(model, gamma)[1]
    values = np.zeros(model.states)
    sweep(model, gamma, values, values, backwards=True)  # later states come later in the table
    return values
