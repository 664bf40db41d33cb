"""The exact solvers, against QuantEcon and at scale."""

import importlib.util
import time
import tracemalloc
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.timing import Row, least_cpu
from statrl_cli.algorithms.planning.policy_iteration import policy_iteration
from statrl_cli.envs.chains import chain
from statrl_cli.envs.gridworld import gridworld
from statrl_cli.envs.model import Model
from statrl_cli.envs.problem import finite_problem
from statrl_cli.envs.random_mdp import random_mdp
from statrl_cli.exact import solvers
from statrl_cli.exact.backup import sweep, transitions_of
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Trial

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
    floor = gridworld("\n".join(["." * 300] * 299 + ["S" + "." * 298 + "G"]), slip=0.2)
    cases = {
        "a random MDP": finite_problem(small, gamma=0.99),
        "a chain": replace(chain(100_000), gamma=0.999),
        "a slippery grid at gamma 1": floor,
    }
    for name, problem in cases.items():
        rounds = policy_iteration(Context(problem)).rounds(Trial(0, 0))
        began = time.process_time()
        deque(rounds, maxlen=0)
        yield (
            f"policy iteration on {name}, {problem.state_count:,} states, seconds",
            time.process_time() - began,
            "seconds",
        )
