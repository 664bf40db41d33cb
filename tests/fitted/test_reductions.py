"""Fitted methods against exact answers that are worked out here, with plain linear algebra."""

import numpy as np
import pandas as pd
import pytest
from logs import learn, mean_of, notes_of, q_of, v_of
from pytest import approx
from scipy import sparse

import statrl_cli as statrl
from statrl_cli.offline.regressors.linear import least_squares

STATES, ACTIONS, GAMMA = 8, 3, 0.9


def random_log(seed, rows=600):
    rng = np.random.default_rng(seed)
    state, next_state = rng.integers(STATES, size=(2, rows))
    columns = {"state": state, "action": rng.integers(ACTIONS, size=rows), "reward": rng.normal(size=rows)}
    return pd.DataFrame({**columns, "next_state": next_state, "terminated": rng.random(rows) < 0.1})


def random_features(folder, keys, count):
    matrix = np.random.default_rng(1).normal(size=(len(keys), count))
    keys.join(pd.DataFrame(matrix).add_prefix("f")).to_csv(folder / "features.csv", index=False)
    return matrix, {"type": "linear", "features": {"type": "file", "file": "features.csv"}}


@pytest.mark.parametrize(
    "agent",
    [
        {"type": "fitted_q_iteration"},
        {"type": "fitted_q_iteration", "value": {"type": "linear", "features": "one_hot"}},
        {"type": "fitted_policy_iteration"},
        {"type": "fitted_policy_iteration", "evaluation": "fixed_point"},
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_a_table_gives_value_iteration_on_the_empirical_model(tmp_path, agent, seed):
    log = random_log(seed)
    counts, rewards, moves = (
        np.zeros((STATES, ACTIONS)),
        np.zeros((STATES, ACTIONS)),
        np.zeros((STATES, ACTIONS, STATES)),
    )
    for state, action, reward, next_state, terminated in log.itertuples(index=False):
        counts[state, action] += 1
        rewards[state, action] += reward
        moves[state, action, next_state] += not terminated
    q = np.zeros((STATES, ACTIONS))
    for _ in range(400):
        q = (rewards + GAMMA * moves @ q.max(axis=1)) / counts
    expected = {(str(state), str(action)): value for (state, action), value in np.ndenumerate(q)}
    assert q_of(learn(tmp_path, log, agent, gamma=GAMMA)) == approx(expected, abs=1e-7)


@pytest.mark.parametrize("method", ["iterative", "fixed_point"])
def test_linear_iterative_evaluation_is_lstd(tmp_path, method):
    log = random_log(2)
    matrix, value = random_features(tmp_path, pd.DataFrame({"state": range(STATES)}), 4)
    x, following = matrix[log["state"]], matrix[log["next_state"]] * ~log[["terminated"]].to_numpy()
    weights = np.linalg.solve(x.T @ (x - GAMMA * following), x.T @ log["reward"])
    agent = {"type": "fitted_evaluation", "method": method, "function": "V", "value": value}
    assert list(v_of(learn(tmp_path, log, agent, gamma=GAMMA)).values()) == approx(matrix @ weights, abs=1e-8)


def test_features_of_state_and_action_give_lstd_q(tmp_path):
    log, policy = random_log(3), np.array([0.5, 0.3, 0.2])
    pairs = pd.DataFrame(np.ndindex(STATES, ACTIONS), columns=["state", "action"])
    matrix, value = random_features(tmp_path, pairs, 5)
    by_pair = matrix.reshape(STATES, ACTIONS, -1)
    x = by_pair[log["state"], log["action"]]
    following = (policy @ by_pair)[log["next_state"]] * ~log[["terminated"]].to_numpy()
    weights = np.linalg.solve(x.T @ (x - GAMMA * following), x.T @ log["reward"])
    results = learn(
        tmp_path, log, {"type": "fitted_evaluation", "policy": policy, "value": value}, gamma=GAMMA
    )
    assert list(q_of(results).values()) == approx(matrix @ weights, abs=1e-8)


@pytest.mark.parametrize("ridge", [0, 0.5])
@pytest.mark.parametrize("size", [20, 700])
def test_least_squares_agrees_with_lapack_even_on_dependent_features(size, ridge):
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((2 * size, size - 1), density=8 / size, rng=rng).toarray()
    matrix = np.column_stack([matrix, matrix[:, 0]])
    weight, targets = rng.integers(1, 4, 2 * size), rng.normal(size=2 * size)
    stacked = np.vstack([matrix * np.sqrt(weight)[:, None], np.sqrt(ridge) * np.eye(size)])
    expected = matrix @ np.linalg.lstsq(stacked, np.append(targets * np.sqrt(weight), np.zeros(size)))[0]
    for given in (matrix, sparse.csr_array(matrix)):
        assert matrix @ least_squares(given, weight, ridge)(targets) == approx(expected, abs=1e-6)


def vector_log(rows=1500):
    """From x in [0, 1], `stop` ends with x, and `flip` leads to 1 - x for nothing."""
    rng = np.random.default_rng(0)
    x, stop = rng.random(rows), rng.random(rows) < 0.5
    columns = {"state_0": x, "action": np.where(stop, "stop", "flip"), "reward": x * stop}
    return pd.DataFrame({**columns, "next_state_0": 1 - x, "terminated": stop})


@pytest.mark.parametrize(
    "value",
    [
        {"type": "linear", "features": {"type": "interpolation", "knots": 20}},
        {"type": "mlp", "hidden": [16]},
        {"type": "extra_trees", "trees": 5},
        {"type": "random_forest", "trees": 5},
        {"type": "gradient_boosting", "trees": 50},
        {"type": "nearest_neighbours"},
    ],
    ids=lambda value: value["type"],
)
def test_every_regressor_learns_a_known_function_of_vector_states(tmp_path, value):
    if value["type"] not in ("linear", "mlp"):
        pytest.importorskip("sklearn")
    agent = {"type": "fitted_q_iteration", "value": value}
    found = learn(tmp_path, vector_log(), agent, gamma=GAMMA, iterations=3)["logged_values"]
    x = found["state_0"]
    assert np.abs(found["value"] - np.maximum(x, GAMMA * (1 - x))).mean() < 0.01
    assert (found["action"] == np.where(x > GAMMA * (1 - x), "stop", "flip")).mean() > 0.98


GRID = {"type": "gridworld", "map": "S.#\n..G", "slip": 0.2}


def simulate(agent, metrics, env=GRID, **spec):
    return statrl.sweep(
        statrl.build({"env": env, "agents": {"a": agent}, "metrics": metrics, "runs": 1, **spec}), jobs=1
    )


@pytest.mark.parametrize("method", ["direct", "iterative"])
@pytest.mark.parametrize(
    "more",
    [{}, {"function": "Q"}, {"behaviour": {"type": "epsilon_greedy", "epsilon": 0.6}}],
    ids=["V", "Q", "off"],
)
def test_evaluation_approaches_the_true_values(method, more):
    policy = {"type": "epsilon_greedy", "epsilon": 0.3}
    agent = {"type": "fitted_evaluation", "method": method, "policy": policy, "trajectories": 20_000, **more}
    assert mean_of(simulate(agent, ["rms_error"]), "rms_error") < 0.08  # returns have an sd near 3


@pytest.mark.parametrize("evaluation", ["direct", "iterative"])
@pytest.mark.parametrize("fresh", [True, False])
def test_policy_iteration_finds_the_optimal_policy(evaluation, fresh):
    agent = {"type": "fitted_policy_iteration", "evaluation": evaluation, "fresh": fresh, "rounds": 5}
    results = simulate(
        {**agent, "trajectories": 20_000, "exploring_starts": True}, ["wrong_actions"], gamma=0.9
    )
    assert mean_of(results, "wrong_actions") == 0


@pytest.mark.parametrize("method", ["direct", "iterative"])
def test_a_state_without_data_keeps_the_tables_initial_value(method):
    """Going right from S never meets the first cell."""
    table = {"type": "table", "initial": 7}
    agent = {"type": "fitted_evaluation", "method": method, "policy": [0, 1, 0, 0], "value": table}
    values = v_of(simulate(agent, ["start_value"], {"type": "gridworld", "map": ".SG"}))
    assert (values["0,0"], values["0,1"]) == approx((7, -1))


def test_fresh_trajectories_follow_the_newest_policy(tmp_path):
    """A toll of 2 leads to a prize of 10, which the first policy takes only by exploring, one time in 20."""
    rows = ["A,stop,,1,0,1", "A,drive,B,1,-2,0", "B,stop,,1,0,1", "B,drive,,1,10,1"]
    (tmp_path / "toll.csv").write_text(
        "\n".join(["state,action,next_state,probability,reward,terminated", *rows])
    )
    agent = {"type": "fitted_policy_iteration", "evaluation": "direct", "fresh": True, "policy": [1, 0]}
    toll = {"type": "mdp", "file": str(tmp_path / "toll.csv"), "start": "A"}
    results = simulate({**agent, "trajectories": 20_000, "rounds": 2}, ["policy_value"], toll)
    assert mean_of(results, "policy_value") == 10 - 2


@pytest.mark.parametrize("time", ["per_step", "in_state"])
def test_with_certain_moves_and_full_coverage_a_horizon_gives_backward_induction(time):
    agent = {"type": "fitted_q_iteration", "time": time, "exploring_starts": True, "trajectories": 3000}
    results = simulate({**agent, "value": "linear"}, ["max_q_error"], {**GRID, "slip": 0}, horizon=4)
    assert mean_of(results, "max_q_error") == approx(0, abs=1e-9)


def test_a_collected_log_gives_what_the_same_simulation_does(tmp_path):
    log = statrl.collect(GRID, episodes=30, max_steps=8)
    assert (log["action_probability"] == 0.25).all()
    assert (log["terminated"] + log["truncated"]).sum() == log["episode"].nunique() == 30
    simulated = simulate({"type": "fitted_q_iteration", "trajectories": 30}, [], gamma=GAMMA, max_steps=8)
    assert q_of(learn(tmp_path, log, gamma=GAMMA)) == approx(q_of(simulated))


def test_one_missing_pair_does_not_send_the_policy_off_the_cliff(tmp_path):
    log = statrl.collect("cliff_walking", steps=40_000)
    log = log[(log["state"] != "2,5") | (log["action"] != "down")]
    safe = learn(tmp_path, log, env="cliff_walking", max_steps=100)
    assert mean_of(safe, "policy_value") == approx(-13)
    assert "(2,5, down)" in notes_of(safe)
    plain = {"type": "fitted_q_iteration", "unseen_actions": "allow"}
    assert mean_of(learn(tmp_path, log, plain, env="cliff_walking", max_steps=100), "policy_value") < -100


def test_the_written_policy_is_read_back(tmp_path):
    statrl.collect(GRID, episodes=300).to_csv(tmp_path / "log.csv", index=False)
    spec = {"data": "log.csv", "gamma": GAMMA, "params": {"resamples": 0}}
    best = statrl.sweep(
        statrl.build({**spec, "agents": ["fitted_q_iteration"]}, folder=tmp_path),
        jobs=1,
        out=tmp_path / "out",
    )
    agent = {"type": "fitted_evaluation", "policy": "out/policy.csv"}
    again = statrl.sweep(statrl.build({**spec, "agents": {"a": agent}}, folder=tmp_path), jobs=1)
    assert v_of(again) == approx(v_of(best))
