import numpy as np
import pandas as pd
import pytest
from logs import HEADER, learn, notes_of
from pytest import approx

import statrl_cli as statrl

WITH_CHANCES = HEADER + ",action_probability"


def estimates(results):
    return results["estimates"].set_index("estimator")


@pytest.mark.parametrize("method", ["direct", "iterative"])
def test_the_interval_resamples_episodes_not_rows(tmp_path, method):
    """Each episode pays one draw at each of ten states, so rows would claim a third of the true width."""
    draws, step = np.random.default_rng(0).normal(size=200), np.tile(np.arange(10), 200)
    columns = {"episode": np.arange(200).repeat(10), "state": step, "action": "a", "reward": draws.repeat(10)}
    log = pd.DataFrame({**columns, "next_state": step + 1, "terminated": step == 9})
    agent = {"type": "fitted_evaluation", "method": method, "resamples": 600}
    row = estimates(learn(tmp_path, log, agent, gamma=1)).loc["fitted"]
    assert row["value"] == approx(10 * draws.mean())
    assert (row["ci_high"] - row["ci_low"]) / 2 == approx(1.96 * 10 * draws.std() / np.sqrt(200), rel=0.15)


def test_importance_sampling_by_hand(tmp_path):
    """The ratios are (0.5 / 0.25) (0.5 / 0.5) = 2 and 0.5 / 0.75 = 2 / 3, and the returns 3 and 6."""
    log = f"{WITH_CHANCES} 1,A,x,1,B,0,0,0.25 1,B,x,4,,1,0,0.5 2,A,y,6,,1,0,0.75"
    results = learn(tmp_path, log, {"type": "fitted_evaluation", "policy": "uniform"}, gamma=0.5)
    found = estimates(results)
    assert found.loc["ordinary_importance", "value"] == approx((2 * 3 + 4) / 2)
    assert found.loc["weighted_importance", "value"] == approx((2 * 3 + 4) / (8 / 3))
    assert found.loc["weighted_importance", "effective_episodes"] == approx((8 / 3) ** 2 / (4 + 4 / 9))
    assert "too few to trust" in notes_of(results)


def test_importance_sampling_says_when_it_has_nothing(tmp_path):
    log = f"{WITH_CHANCES} 1,A,x,1,B,0,0,0.5 1,B,y,4,,1,0,0.5"
    results = learn(tmp_path, log, {"type": "fitted_evaluation", "policy": [1, 0]}, gamma=0.5)
    assert estimates(results)["value"].isna().tolist() == [False, True, True]
    assert "Importance sampling gives nothing" in notes_of(results)


def test_all_three_estimates_find_another_policys_true_value(tmp_path):
    env, policy = {"type": "gridworld", "map": "S.G", "slip": 0.2}, [0.2, 0.4, 0.2, 0.2]
    agents = {"exact": {"type": "policy_evaluation", "policy": policy}}
    truth = statrl.sweep(statrl.build({"env": env, "gamma": 0.8, "agents": agents}), jobs=1)["summary"][
        "mean"
    ].item()
    agent = {"type": "fitted_evaluation", "policy": policy, "resamples": None}
    found = estimates(learn(tmp_path, statrl.collect(env, episodes=2000), agent, env=env, gamma=0.8))
    width = found["ci_high"] - found["ci_low"]
    assert ((found["value"] - truth).abs() < width).all()  # four standard errors
    assert (width < 0.2 * abs(truth)).all()
