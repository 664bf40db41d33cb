from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab import agent_on, choice, column, env, problem_of, sweep, within_error

from statrl_cli import InputError
from statrl_cli.envs.horizon import with_horizon
from statrl_cli.envs.random_mdp import random_mdp
from statrl_cli.exact import solvers
from statrl_cli.exact.truth import check_episodes_can_end, truth_of
from statrl_cli.experience.rollout import collect
from statrl_cli.learning.choosing import evenly, values_under
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Trial
from statrl_cli.policies.fixed import listed_policy

PLANNERS = ["value_iteration", "q_value_iteration", "policy_iteration"]


@st.composite
def problems(draw):
    actions, seed = draw(st.integers(1, 4)), draw(st.integers(0, 10**6))
    problem = random_mdp(
        draw(st.integers(1, 12)),
        actions,
        draw(st.integers(1, 5)),
        draw(st.integers(1, actions)),
        0.3,
        seed=seed,
    )
    kind = draw(st.sampled_from(["discounted", "episodic", "horizon"]))
    if kind == "horizon":
        return with_horizon(
            replace(problem, gamma=draw(st.sampled_from([1.0, 0.7]))), draw(st.integers(1, 6))
        )
    if kind == "episodic":  # costs, and a first outcome that ends, so that every policy has a value
        model = problem.model
        ends = np.isin(np.arange(len(model.reward)), model.first)
        return problem_of(
            list(
                zip(*np.divmod(model.pair, actions), model.next_state, model.probability, -model.reward, ends)
            )
        )
    return replace(problem, gamma=draw(st.floats(0, 0.95)))


def random_policy(problem, seed):
    weights = np.random.default_rng(seed).random(problem.allowed.shape) * problem.allowed
    return weights / weights.sum(axis=1, keepdims=True)


def dense_backup(problem, values):
    model, q = problem.model, np.zeros(problem.allowed.size)
    for row, pair in enumerate(model.pair):
        ahead = 0 if model.terminated[row] else problem.gamma * values[model.next_state[row]]
        q[pair] += model.probability[row] * (model.reward[row] + ahead)
    return np.where(problem.allowed, q.reshape(problem.allowed.shape), -np.inf)


def last_estimate(problem, **agent):
    *_, estimate = choice("agent", agent).build(Context(problem)).rounds(Trial(0, 0))
    return estimate


@settings(max_examples=40)
@given(problems())
def test_planners_agree_and_satisfy_the_bellman_equation(problem):
    optimal = truth_of(problem).optimal_values
    assert dense_backup(problem, optimal).max(axis=1) == pytest.approx(optimal, abs=1e-9)
    for planner in PLANNERS:
        assert last_estimate(problem, type=planner).values(None) == pytest.approx(optimal, abs=1e-7)
    uniform = truth_of(problem).values(evenly(problem.allowed))
    assert last_estimate(problem, type="iterative_policy_evaluation").values(None) == pytest.approx(
        uniform, abs=1e-7
    )


@settings(max_examples=40)
@given(problems(), st.integers(0, 99))
def test_evaluation_and_the_performance_difference_lemma(problem, seed):
    truth, one, other = truth_of(problem), random_policy(problem, seed), random_policy(problem, seed + 1)
    assert values_under(dense_backup(problem, truth.values(one)), one) == pytest.approx(
        truth.values(one), abs=1e-9
    )
    assert (one * truth.advantages(one)).sum(axis=1) == pytest.approx(0, abs=1e-9)
    gained = solvers.occupancy(problem.model, problem.gamma, one) @ (one * truth.advantages(other)).sum(
        axis=1
    )
    assert problem.model.start @ (truth.values(one) - truth.values(other)) == pytest.approx(gained, abs=1e-8)


@settings(max_examples=8)
@given(problems(), st.integers(0, 99))
def test_simulated_returns_agree_with_exact_values(problem, seed):
    problem, policy = replace(problem, max_steps=30), random_policy(problem, seed)
    moves = collect(Context(problem), listed_policy(policy), seed, 0, episodes=4000)
    returns = np.bincount(moves.episode, moves.reward * problem.gamma**moves.time)
    assert within_error(returns, truth_of(problem).start_value(policy))


def test_the_lemma_on_the_five_by_five_grid():
    cells = {"A": {"reward": 10, "jump": "a"}, "B": {"reward": 5, "jump": "b"}, "a": {}, "b": {}}
    grid = env(
        {
            "type": "gridworld",
            "map": ".A.B.\n.....\n...b.\n.....\n.a...",
            "cells": cells,
            "step_reward": 0,
            "bump_reward": -1,
        }
    )
    truth = truth_of(replace(grid, gamma=0.9))
    visits = solvers.occupancy(grid.model, 0.9, truth.optimal_policy)
    assert visits @ (truth.optimal_policy * truth.advantages(truth.uniform_policy)).sum(
        axis=1
    ) == pytest.approx(16.424069, abs=1e-6)


STAY_OR_GO = [(0, 0, 0, 1, -1, False), (0, 1, 0, 1, -1, True)]
STAY = {"type": "fixed", "probabilities": [1, 0]}


def test_a_policy_that_never_ends_is_named_at_once_and_policy_iteration_escapes_it():
    problem = problem_of(STAY_OR_GO, states=["home"])
    with pytest.raises(InputError, match="never ends an episode from state 'home'"):
        agent_on(problem, type="iterative_policy_evaluation", policy=STAY)
    assert last_estimate(problem, type="policy_iteration", policy=STAY).values(None) == [-1]


def test_endless_problems_are_refused_at_gamma_one():
    with pytest.raises(InputError, match="no action leads to an end from state '1'"):
        check_episodes_can_end(
            problem_of([(0, 0, 1, 0.5, 0, False), (0, 0, 0, 0.5, 0, True), (1, 0, 1, 1, -1, False)])
        )
    with pytest.raises(InputError, match="earn rewards for ever from state '0'"):
        last_estimate(problem_of([(0, 0, 0, 1, 1, False), (0, 1, 0, 1, 0, True)]), type="value_iteration")


@pytest.mark.parametrize("planner", PLANNERS)
def test_doing_nothing_for_ever_can_be_best(planner):
    assert last_estimate(problem_of([(0, 0, 0, 1, 0, False), (0, 1, 0, 1, -1, True)]), type=planner).values(
        None
    ) == [0]


def test_rounding_neither_hides_a_tie_nor_keeps_policy_iteration_going():
    problem = problem_of([(0, 0, 0, 1, 0.3, True), (0, 1, 1, 1, 0.1, False), (1, 0, 1, 1, 0.2, True)])
    assert truth_of(problem).optimal_policy[0].tolist() == [0.5, 0.5]
    assert len(list(solvers.policy_rounds(problem.model, 1.0, None, plain=20))) == 1


@pytest.mark.parametrize(("reward", "value"), [(1, 100), (0, 0)])
def test_value_iteration_does_not_stop_early_on_a_self_loop(reward, value):
    loop = problem_of([(0, 0, 0, 1, reward, False)], gamma=0.99)
    assert last_estimate(loop, type="value_iteration").values(None) == pytest.approx([value], abs=1e-8)


@pytest.mark.parametrize(
    ("problem", "gamma"),
    [
        ({"type": "chain", "states": 3000}, 0.999),
        ({"type": "random_mdp", "states": 3000}, 0.95),
        ({"type": "cliff_walking", "slip": 0.1}, 1),
    ],
)
def test_policy_iteration_on_awkward_problems(problem, gamma):
    values = sweep(env=problem, gamma=gamma, agents=["value_iteration"])["values"]
    assert column(values, "value") == pytest.approx(column(values, "exact"), abs=1e-6)


def test_a_horizon_puts_time_in_the_tables():
    results = sweep(
        env={"type": "gridworld", "map": "S..G", "goal_reward": 10}, horizon=3, agents=["backward_induction"]
    )
    assert column(results["values"], "value", state="0,0").tolist() == [8, -2, -1]
    assert column(results["values"], "time", state="0,0").tolist() == [0, 1, 2]


def test_plug_in_is_exact_after_one_sample_of_a_certain_problem():
    assert column(
        sweep(env="cliff_walking", agents=[{"type": "plug_in", "samples": 1}], runs=2)["summary"]
    ) == pytest.approx([0])


@pytest.mark.parametrize("cap", [7, 301, 1000])
def test_the_value_within_a_cap_is_a_geometric_sum_however_slowly_episodes_end(cap):
    rows = [(0, 0, 0, 0.999, 1, False), (0, 0, 0, 0.001, 1, True)]
    truth = truth_of(problem_of(rows, max_steps=cap))
    assert truth.start_value(np.ones((1, 1))) == pytest.approx((1 - 0.999**cap) / 0.001)
