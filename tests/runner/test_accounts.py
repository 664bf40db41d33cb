"""Cases in which a run, an episode or a cap could bend a number unseen."""

import numpy as np
import pytest
from lab import column, problem_of, sweep

import statrl_cli as statrl
from statrl_cli.extend import Batch, Estimate, register


def on(rows, **details):
    register("env", "mine")(lambda: problem_of(rows, **details))
    return "mine"


@pytest.mark.parametrize("actor", ["table", "linear"])
def test_a_softmax_learns_where_a_state_is_terminal(actor):
    env = on([(0, 0, 1, 1, 0, False), (0, 1, 2, 1, 1, True), (1, 0, 2, 1, 5, True)])
    spec = {
        "env": env,
        "params": {"alpha": 0.1, "actor": actor},
        "runs": 10,
        "episodes": 100,
        "score": {"last": 20},
    }
    summary = sweep(jit=False, **spec, agents=["reinforce", "actor_critic"])["summary"]
    assert not summary["diverged"].any()
    assert (summary["mean"] > 4.5).all()


def test_an_episode_that_is_most_of_a_run_counts_as_far_as_it_got():
    # Half the episodes end at once, and the others never do.
    env = on(
        [(0, 0, 2, 0.5, -1, True), (0, 0, 1, 0.5, -1, False), (1, 0, 1, 1, -1, False), (1, 1, 2, 1, 0, True)]
    )
    agents = {"a": {"type": "td_prediction", "policy": [1, 0]}}
    spec = {
        "env": env,
        "agents": agents,
        "runs": 20,
        "steps": 100,
        "metrics": ["steps", "episodes_completed"],
    }
    results = sweep(jit=False, per_run=True, **spec)
    ended = column(results["runs"], "value", metric="episodes_completed")
    assert column(results["runs"], "value", metric="steps") == pytest.approx(100 / (ended + 1))
    assert column(results["summary"], "unfinished", metric="steps") == [20]
    assert "In 20 of 20 runs" in results.manifest["notes"][0]


def test_the_last_window_shows_the_latest_episode_with_curves_or_without():
    agents = {"a": {"type": "td_prediction", "policy": "top_route"}}
    spec = {
        "env": "cliff_walking",
        "agents": agents,
        "runs": 2,
        "steps": 60,
        "points": 30,
        "metrics": ["return"],
    }
    for axis in ({}, {"sweep": {"alpha": [0.1]}}):
        assert column(sweep(jit=False, **spec, **axis, score="last")["summary"]) == [-17]


def test_slow_test_episodes_are_played_to_their_end():
    spec = {
        "env": {"type": "random_walk", "states": 201},
        "agents": ["value_iteration"],
        "test_episodes": 400,
    }
    summary = sweep(**spec, metrics=["test_return", "policy_value"])["summary"]
    assert column(summary, metric="test_return") == pytest.approx([0.5], abs=5 * 0.5 / 20)


@pytest.mark.parametrize("states", [1, 500])
def test_a_policy_that_ends_too_slowly_for_the_default_cap_is_reported(states):
    rows = [(s, 0, (s + 1) % states, 1 - 1e-5, 0, False) for s in range(states)]
    env = on(rows + [(s, 0, states, 1e-5, 1, True) for s in range(states)])
    summary = sweep(env=env, agents=["policy_iteration"], metrics=["policy_value"])["summary"]
    assert (summary["mean"][0], summary["endless"][0]) == (pytest.approx(1 - (1 - 1e-5) ** 100_000), 1)


def test_giving_up_on_a_stuck_policy_leaves_the_mean_unbiased():
    env = on(
        [(0, 0, 2, 0.7, 1, True), (0, 0, 1, 0.3, 0, False), (1, 0, 1, 1, 0, False), (1, 1, 2, 1, -1, True)]
    )
    stubborn = Estimate(policy=np.array([[1.0, 0], [1, 0], [0, 0]]))
    register("agent", "stubborn")(
        lambda context: Batch(lambda trial: iter([stubborn]), frozenset({"policy"}))
    )
    results = sweep(env=env, agents=["stubborn"], runs=600, metrics=["test_return", "policy_value"])
    played, exact = results["summary"].to_dict("records")
    assert played["mean"] == pytest.approx(0.7, abs=4 * played["sd"] / 600**0.5)  # with the third cut, 0.62
    assert (played["capped"], exact["endless"], exact["mean"]) == (2 * 600, 600, pytest.approx(0.7))
    assert "100% of the final ones" in " ".join(results.manifest["notes"])


@pytest.mark.parametrize("agent", ["mc_control", "mc_prediction", "reinforce", "importance_sampling"])
@pytest.mark.parametrize("cap", [{}, {"max_steps": 101}])
def test_waiting_for_an_end_that_never_comes_is_refused(agent, cap):
    with pytest.raises(statrl.InputError, match="none ends here; set max_steps"):
        sweep(env="chain", agents=[agent], steps=100, **cap)


@pytest.mark.parametrize("schedule", ["by_episode", {"type": "ramp", "episodes": 10}])
def test_a_schedule_by_episode_is_refused_where_none_ends(schedule):
    with pytest.raises(statrl.InputError, match="by_step"):
        sweep(env="chain", agents={"q": {"type": "q_learning", "epsilon": schedule}}, steps=100)


@pytest.mark.parametrize("jit", [False, True])
def test_a_step_size_of_one_over_the_steps_averages_across_episodes(jit):
    env = on([(0, 0, 0, 0.5, 0, False), (0, 0, 1, 0.5, 1, True)], gamma=0.0)
    agents = {"a": {"type": "td_prediction", "alpha": "by_step"}}
    spec = {"env": env, "agents": agents, "runs": 3, "steps": 50, "points": 7, "score": "mean"}
    results = sweep(jit=jit, **spec, metrics=["reward", "start_value"])
    last = column(results["curves"], metric="start_value", step=50)
    assert last == pytest.approx(column(results["summary"], metric="reward"))


def test_a_huge_reward_is_not_divergence():
    env = on([(0, 0, 1, 0.5, 2e13, True), (0, 0, 1, 0.5, 0, True)])
    agents = ["mc_prediction", "q_learning", "fitted_q_iteration"]
    summary = sweep(env=env, agents=agents, runs=20, episodes=50, points=1, metrics=["start_value"])[
        "summary"
    ]
    assert not summary["diverged"].any()
    assert summary["mean"].tolist() == pytest.approx([1e13] * 3, rel=0.25)


def test_a_number_that_some_runs_lack_has_no_mean():
    def rounds(trial):
        yield Estimate(numbers={"luck": 1.0 if trial.run else np.nan})

    register("agent", "lucky")(lambda context: Batch(rounds, frozenset(), metrics=("luck",)))
    results = sweep(env="chain", agents=["lucky"], runs=5, metrics=["luck"])
    assert np.isnan(results["summary"]["mean"][0])
    assert "not a finite number in 1 of 5 runs" in results.manifest["notes"][0]


def test_an_action_gets_the_chance_that_names_it_whichever_others_a_state_has():
    env = on([(0, 0, 2, 1, 1, True), (0, 1, 2, 1, 0, True), (1, 2, 2, 1, 0, True)])
    agents = {"policy_evaluation": {"policy": {"type": "fixed", "probabilities": {"0": 0.5}}}}
    assert column(sweep(jit=False, env=env, agents=agents)["summary"]) == [0.5]
    with pytest.raises(statrl.InputError, match="cannot measure policy_value"):
        sweep(env=env, agents=agents, metrics=["policy_value"])


def test_a_log_is_scored_on_all_of_its_budget(tmp_path):
    (tmp_path / "log.csv").write_text("state,action,reward\na,x,0\na,x,0\na,x,6\n")
    spec = {"data": "log.csv", "gamma": 1, "agents": ["fitted_q_iteration"], "steps": 3}
    assert column(sweep(jit=False, folder=tmp_path, **spec)["summary"]) == [2]
