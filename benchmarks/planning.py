"""The exact solvers, against QuantEcon and at scale."""

import importlib.util
import time
import tracemalloc
from collections.abc import Iterator

import numpy as np

from benchmarks.timing import Row, least_cpu
from statrl_cli.envs.chains import chain
from statrl_cli.envs.gridworld import gridworld
from statrl_cli.envs.model import Model
from statrl_cli.envs.random_mdp import random_mdp
from statrl_cli.exact import solvers
from statrl_cli.exact.backup import sweep, transitions_of

SWEEPS = 20


def sweep_seconds(model: Model) -> float:
    old, new = np.random.default_rng(0).random((2, model.states))
    return least_cpu(lambda: [sweep(model, 0.95, old, new) for _ in range(SWEEPS)], 5) / SWEEPS


def quantecon_seconds(model: Model) -> float:
    from quantecon.markov import DiscreteDP
    from scipy import sparse

    pairs = np.divmod(np.arange(model.states * model.actions), model.actions)
    peer = DiscreteDP(model.mean_reward.ravel(), sparse.csr_matrix(transitions_of(model)), 0.95, *pairs)
    old, new = np.random.default_rng(0).random((2, model.states))
    return least_cpu(lambda: [peer.bellman_operator(old, Tv=new) for _ in range(SWEEPS)], 5) / SWEEPS


def built(states: int) -> tuple[Model, float]:
    tracemalloc.start()
    model = random_mdp(states, 4, 3).model
    sweep(model, 0.95, *np.zeros((2, states)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return model, peak


def measure() -> Iterator[Row]:
    solvers.optimal_values(chain(100_000).model.with_horizon(1), 0.9)
    sweep_seconds(random_mdp(100_000, 4, 3).model)
    (small, small_bytes), (large, large_bytes) = built(100_000), built(1_000_000)
    ours = sweep_seconds(small)
    yield "a sweep of value iteration over 100,000 states, milliseconds", ours * 1000, ""
    if importlib.util.find_spec("quantecon"):
        yield "QuantEcon's sweep over ours", quantecon_seconds(small) / ours, "at least 2"
    yield "a million states over 100,000, time", sweep_seconds(large) / ours, "about 10"
    yield "a million states over 100,000, memory", large_bytes / small_bytes, "about 10"
    floor = gridworld("\n".join(["." * 300] * 299 + ["S" + "." * 298 + "G"]), slip=0.2).model
    cases = {
        "a random MDP": (small, 0.99),
        "a chain": (chain(100_000).model, 0.999),
        "a slippery grid at gamma 1": (floor, 1.0),
    }
    for name, (model, gamma) in cases.items():
        began = time.process_time()
        solvers.best_policy(model, gamma)
        yield (
            f"policy iteration on {name}, {model.states:,} states, seconds",
            time.process_time() - began,
            "seconds",
        )
