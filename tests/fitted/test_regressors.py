import tracemalloc

import numpy as np
import pandas as pd
import pytest
from logs import learn, mean_of, notes_of, q_of, v_of
from pytest import approx
from scipy import sparse

from statrl_cli import InputError
from statrl_cli.offline.regressors.linear import least_squares


@pytest.mark.parametrize(
    "value", ["nearest_neighbours", "random_forest", {"type": "extra_trees", "min_leaf": 5}], ids=str
)
def test_repeated_rows_count_one_by_one(tmp_path, value):
    pytest.importorskip("sklearn")
    log = "state,action,reward,next_state,terminated" + " poor,go,0,,1 rich,go,10,,1" * 50
    results = learn(tmp_path, log, {"type": "fitted_q_iteration", "value": value}, gamma=0.9)
    assert v_of(results) == approx({"poor": 0, "rich": 10})


def test_boosting_gives_what_scikit_learn_does_on_the_rows(tmp_path):
    ensemble, rng = pytest.importorskip("sklearn.ensemble"), np.random.default_rng(0)
    state = rng.integers(3, size=60)
    reward = rng.normal(3.0 * state**2)
    log = pd.DataFrame({"state": state, "action": "a", "reward": reward, "next_state": 0, "terminated": 1})
    agent = {"type": "fitted_q_iteration", "value": {"type": "gradient_boosting", "trees": 9, "min_leaf": 8}}
    model = ensemble.GradientBoostingRegressor(n_estimators=9, min_samples_leaf=8).fit(
        np.eye(3)[state], reward
    )
    assert list(v_of(learn(tmp_path, log, agent, gamma=1)).values()) == approx(model.predict(np.eye(3)))


@pytest.mark.parametrize("copies", [1, 400])
def test_of_many_linear_fits_the_shortest_is_taken(copies):
    matrix = sparse.csr_array(sparse.kron(sparse.eye_array(copies), [[1.0, 2.0]]))
    assert least_squares(matrix, np.ones(copies), 0)(np.full(copies, 5.0)) == approx([1, 2] * copies)


@pytest.mark.parametrize("unit", [1e-20, 1e20])
def test_units_do_not_decide_which_features_count(unit):
    x, z = np.random.default_rng(0).normal(size=(2, 30))
    weights = least_squares(np.column_stack([unit * z, x, 2 * x]), np.ones(30), 0)(3 * z + 5 * x)
    assert weights * [unit, 1, 1] == approx([3, 1, 2])


def test_a_log_of_long_vectors_is_fitted(tmp_path):
    x = np.random.default_rng(0).normal(size=(400, 200))
    states = pd.DataFrame(x)
    log = states.add_prefix("state_").join(states.add_prefix("next_state_"))
    log = pd.concat(
        [log, pd.DataFrame({"action": "a", "reward": x[:, 7] - x[:, 150], "terminated": 1})], axis=1
    )
    for value, error in (("linear", 1e-8), ("mlp", 0.1)):
        found = learn(tmp_path, log, {"type": "fitted_q_iteration", "value": value}, gamma=1)["logged_values"]
        assert (found["value"] - log["reward"]).abs().mean() < error
    with pytest.raises(InputError, match="the features would need"):
        learn(
            tmp_path,
            log,
            {"type": "fitted_q_iteration", "value": {"type": "linear", "features": "tiles"}},
            gamma=1,
        )


def wide_log(states=22_000, actions=1000):
    """Each state has two logged actions. One ends with 1; the other pays 3 and leads to the first state's end."""
    state = np.arange(states).repeat(2)
    goes_on = (np.arange(2 * states) % 2 == 1) & (state > 0)
    columns = {"state": state, "action": np.arange(2 * states) % actions, "reward": 1 + 2 * goes_on}
    return pd.DataFrame({**columns, "next_state": 0, "terminated": ~goes_on})


@pytest.mark.parametrize("agent", ["fitted_q_iteration", "fitted_policy_iteration", "fitted_evaluation"])
def test_a_log_of_many_actions_takes_memory_by_its_rows(tmp_path, agent):
    learn(tmp_path, "1,s,a,1,,1,0", agent, gamma=0.5)  # imports are not counted
    tracemalloc.start()
    results = learn(tmp_path, wide_log(), agent, gamma=0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 22_000 * 1000 * 8 / 3
    q = q_of(results)
    assert (len(q), q["5", "10"], q["5", "11"]) == (44_000, 1, 3.5)
    assert v_of(results)["5"] == (2.25 if agent == "fitted_evaluation" else 3.5)
    assert "21,956,000 never logged" in notes_of(results)
    if agent != "fitted_evaluation":
        assert results["policy"].query("state == '5'")["action"].tolist() == ["11"]


@pytest.mark.parametrize("more", [{"value": "linear"}, {"unseen_actions": "allow"}], ids=str)
def test_what_needs_every_pair_of_such_a_log_is_refused(tmp_path, more):
    with pytest.raises(InputError, match="22,000 states by 1,000 actions"):
        learn(tmp_path, wide_log(), {"type": "fitted_q_iteration", **more}, gamma=0.5)


def noisy_log(scale=1.0):
    rng = np.random.default_rng(0)
    state, next_state = rng.integers(4, size=(2, 80))
    columns = {"state": state, "action": rng.integers(2, size=80), "reward": scale * rng.normal(size=80)}
    return pd.DataFrame({**columns, "next_state": next_state, "terminated": rng.random(80) < 0.3})


TREES = {"type": "fitted_q_iteration", "value": {"type": "random_forest", "trees": 2}, "rounds": 3}


@pytest.mark.parametrize(
    "agent",
    [
        {"type": "fitted_q_iteration"},
        {"type": "fitted_policy_iteration", "value": "linear", "evaluation": "fixed_point"},
        {"type": "fitted_q_iteration", "value": {"type": "mlp", "updates": 50}, "rounds": 3},
        TREES,
    ],
)
def test_a_fit_has_no_scale_of_its_own(tmp_path, agent):
    if agent is TREES:
        pytest.importorskip("sklearn")
    plain = learn(tmp_path, noisy_log(), agent, gamma=0.9)
    for scale in (2.0**40, 2.0**-40):
        scaled = learn(tmp_path, noisy_log(scale), agent, gamma=0.9)
        assert {pair: q / scale for pair, q in q_of(scaled).items()} == approx(q_of(plain), rel=1e-5)
        assert scaled["policy"].equals(plain["policy"])


def test_looking_at_a_random_fit_changes_nothing(tmp_path):
    pytest.importorskip("sklearn")
    agent, metrics = {**TREES, "resamples": 3}, ["estimated_value", "bellman_residual"]
    plain = learn(tmp_path, noisy_log(), {**agent, "resamples": 0}, gamma=0.9, iterations=3, score="last")
    last = learn(tmp_path, noisy_log(), agent, gamma=0.9)
    watched = learn(tmp_path, noisy_log(), agent, gamma=0.9, iterations=3, score="last", metrics=metrics)
    assert q_of(plain) == q_of(last) == q_of(watched)
    assert mean_of(plain, "estimated_value") == mean_of(watched, "estimated_value")
    assert last["estimates"].equals(watched["estimates"])
