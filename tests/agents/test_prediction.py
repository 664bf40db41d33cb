import numpy as np
import pytest
from lab import agent_on, column, feed, loops, problem_of, sweep, within_error

from statrl_cli import InputError

RANDOM = {"type": "random_mdp", "states": 8, "actions": 2, "ending": 0.15, "features": 3, "seed": 3}
SETTLING = {"type": "by_episode", "start": 0.02, "offset": 300}


@pytest.mark.parametrize(("visits", "value"), [(None, 7), ("first", 7), ("every", 17 / 3)])
def test_monte_carlo_averages_the_returns_of_the_visits_that_count(visits, value):
    agent = agent_on(loops(1, 1), type="mc_prediction", visits=visits)
    feed(agent, [(0, 0, 1.0), (0, 0, 2.0), (0, 0, 4.0)])
    assert agent.v.value(0) == pytest.approx(value)


def test_monte_carlo_control_counts_each_pair_once():
    agent = agent_on(loops(1, 2, gamma=0.5), type="mc_control")
    feed(agent, [(0, 0, 1.0), (0, 1, 2.0), (0, 0, 4.0)])
    assert agent.q.weights.tolist() == [3, 4]


@pytest.mark.parametrize(("average", "value"), [("ordinary", (4 * 3 + 0) / 2), ("weighted", 3)])
def test_importance_sampling(average, value):
    agent = agent_on(
        loops(2, 2),
        type="importance_sampling",
        average=average,
        policy={"type": "fixed", "probabilities": [1, 0]},
    )
    feed(agent, [(0, 0, 1.0), (1, 0, 2.0)])
    agent.visit.clock[0].episodes += 1
    feed(agent, [(0, 0, 9.0), (1, 1, 9.0)])
    assert agent.v.value(0) == pytest.approx(value)


def test_residual_gradient_also_moves_the_next_state():
    agent = agent_on(loops(2, 1, gamma=0.5), type="residual_gradient", alpha=0.1)
    agent.step(0, 0, 1.0, 1)
    assert agent.v.function.weights == pytest.approx([0.1, -0.05])


def lstd_weights(problem, episode, **given):
    agent = agent_on(problem, type="lstd", **given)
    feed(agent, episode)
    solve = agent.declare().solve
    return solve(lambda array: array[None])[0] if solve else agent.v.function.weights


def test_lstd_gives_the_terminal_state_no_features():
    problem = problem_of(
        [(0, 0, 1, 1, 0, False), (1, 0, 1, 1, 1, True)], features=lambda names: np.ones((2, 1))
    )
    assert lstd_weights(problem, [(0, 0, 0.0), (1, 0, 1.0)], ridge=0) == pytest.approx([1])


@pytest.mark.parametrize(
    ("solve", "ridge", "weights"),
    [("batch", 0, [2, 2]), ("batch", 0.1, [1.7355, 1.8182]), ("incremental", 0.1, [1.7355, 1.8182])],
)
def test_lstd_by_hand(solve, ridge, weights):
    found = lstd_weights(loops(2, 1, gamma=0.5), [(0, 0, 1.0), (1, 0, 2.0)], solve=solve, ridge=ridge)
    assert found == pytest.approx(weights, abs=5e-5)


def test_both_lstds_agree_to_rounding_and_reach_the_fixed_point_as_td_does():
    agents = {
        "batch": "lstd",
        "incremental": {"type": "lstd", "solve": "incremental"},
        "td": {"type": "td_prediction", "value": "linear", "alpha": SETTLING},
    }
    figures = [{"kind": "weights", "lines": ["td_fixed_point"]}]
    results = sweep(env=RANDOM, agents=agents, runs=20, episodes=30_000, points=1, figures=figures)
    final = results["weights"].query("episode == 30_000")
    assert column(final, "value", agent="batch") == pytest.approx(
        column(final, "value", agent="incremental"), rel=1e-7
    )
    exact = column(results["reference_weights"], "value")
    assert (np.abs(final["value"] - exact) < 5 * final["sd"] / np.sqrt(20)).all()
    assert (final["sd"] < 0.02).all()


def test_off_policy_td_learns_the_target_policy():
    agent = {
        "type": "td_prediction",
        "policy": [0.9, 0.1],
        "behaviour": "uniform",
        "alpha": {**SETTLING, "start": 0.2},
    }
    values = sweep(env=RANDOM, agents={"td": agent}, runs=50, episodes=20_000, points=1)["values"]
    assert (np.abs(values["value"] - values["exact"]) < 5 * values["sd"] / np.sqrt(50)).all()


def test_a_behaviour_that_never_tries_the_target_action_is_refused():
    with pytest.raises(InputError, match="never takes '1' in state '0'"):
        sweep(env=RANDOM, agents={"td": {"type": "td_prediction", "behaviour": [1, 0]}})


def test_an_episode_longer_than_its_first_buffer_is_kept_whole():
    env = {"type": "chain", "states": 2}
    results = sweep(
        env=env,
        agents=["mc_prediction"],
        gamma=0.999,
        max_steps=5000,
        runs=4,
        episodes=1,
        metrics=["start_value"],
    )
    assert column(results["values"], "value") == pytest.approx([1000 * (1 - 0.999**5000)] * 2, rel=1e-3)
    assert column(results["summary"], "capped") == [4]


def test_simulated_returns_agree_with_exact_values():
    env = {**RANDOM, "outcomes": 7, "actions": 3, "fewest_actions": 1}
    agents = {"sampled": "td_prediction", "exact": "policy_evaluation"}
    results = sweep(
        per_run=True,
        env=env,
        agents=agents,
        runs=200,
        episodes=500,
        points=1,
        metrics=["discounted_return", "start_value"],
    )
    sampled = column(results["runs"], "value", agent="sampled", metric="discounted_return")
    assert within_error(sampled, column(results["summary"], agent="exact")[0])
