import numpy as np
import pandas as pd
import pytest
from logs import HEADER, learn, notes_of
from pytest import approx

import statrl_cli as statrl
from statrl_cli.core.registry import find, unregister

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


DOUBLY_ROBUST = '''
from statrl_cli.extend import Context, Episodes, Estimator, register
import numpy as np


@register("estimator")
def doubly_robust(context: Context) -> Estimator:
    """V = mean of sum_t gamma^t (rho_1:t (r_t - Q_t) + rho_1:t-1 V_t)."""

    def estimate(e: Episodes) -> float:
        before = np.where(e.moves.time == 0, 1.0, np.roll(e.ratio_so_far, 1))
        return e.mean(e.total(e.discount * (e.ratio_so_far * (e.moves.reward - e.q) + before * e.v)))

    return estimate
'''


def test_a_plugin_adds_an_estimator_and_changes_no_other(tmp_path):
    """The fit has Q(A, x) = 2, Q(A, y) = 6, Q(B, x) = 3 and Q(B, y) = 1, so V(A) = 4 and V(B) = 2.

    By the recursion V + rho (r + gamma DR' - Q), the episodes give 4 + 2 (1 + (2 + 2 (4 - 3)) / 2 - 2) = 6,
    4 + 2 (1 + (2 + (2 - 3)) / 2 - 2) = 3, 4 + 2 (1 + 2 / 2 - 2) = 4 and 4.
    """
    firsts = [
        f"{k},A,x,1,B,0,0,0.25 {k},B,{rest}"
        for k, rest in enumerate(["x,4,,1,0,0.25", "x,2,,1,0,0.5", "y,1,,1,0,0.5"])
    ]
    log = " ".join([WITH_CHANCES, *firsts, "3,A,y,6,,1,0,0.75"])
    agent = {"type": "fitted_evaluation", "policy": "uniform", "resamples": 30}
    without = estimates(learn(tmp_path, log, agent, gamma=0.5))
    (tmp_path / "doubly_robust.py").write_text(DOUBLY_ROBUST)
    statrl.load_plugin(tmp_path / "doubly_robust.py")
    try:
        results = learn(tmp_path, log, agent, gamma=0.5)
    finally:
        unregister(find("estimator", "doubly_robust").builder.__module__)
    found = estimates(results)
    row = found.loc["doubly_robust"]
    assert row["value"] == approx(17 / 4)
    assert row["ci_low"] < row["value"] < row["ci_high"]
    assert "doubly_robust gives 4.25 (95% interval" in notes_of(results)
    assert found.drop("doubly_robust").equals(without)


def test_a_log_of_single_decisions(tmp_path):
    log = "state,action,reward,action_probability" + " u,a,1,0.8 u,a,0,0.8 u,b,1,0.2" * 2
    found = estimates(learn(tmp_path, log, {"type": "fitted_evaluation", "policy": "uniform"}, gamma=1))
    assert found["value"].tolist() == approx([0.75, (0.625 + 2.5) / 3, (0.625 + 2.5) / 3.75])
