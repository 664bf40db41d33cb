import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from lab import column, problem_of, sweep

import statrl_cli as statrl
from statrl_cli.extend import register
from statrl_cli.results.statistics import described
from statrl_cli.runner.chunk import merged, moments

CLIFF = {"env": "cliff_walking", "agents": ["sarsa"], "runs": 12, "episodes": 40}


def test_the_interval_is_of_runs_not_of_pooled_episodes():
    three, one = described(moments(np.array([[0.0], [10], [20]]))), described(moments(np.array([[4.0]])))
    assert (three["mean"], three["ci_high"] - 10) == (10, pytest.approx(24.84, abs=0.005))
    assert np.isnan(one["ci_low"])


def test_a_diverged_run_drops_out_from_then_on():
    curve = described(moments(np.array([[1, 2, 3], [3, 4, np.nan]])))
    assert (curve["mean"].tolist(), curve["runs"].tolist()) == ([2, 3, 3], [2, 2, 1])


@given(arrays(float, (9, 3), elements=st.floats(-1e3, 1e3) | st.just(np.nan)), st.integers(1, 8))
def test_merged_moments_are_those_of_all_the_samples(samples, cut):
    pooled = merged({"moments/x": moments(part)} for part in (samples[:cut], samples[cut:]))["moments/x"]
    assert pooled == pytest.approx(moments(samples), abs=1e-6)


def test_diverging_step_sizes_are_counted_and_the_sweep_goes_on():
    register("env", "one_step")(lambda: problem_of([(0, 0, 0, 1, 1, True)]))
    agent = {"type": "td_prediction", "value": "linear"}
    results = sweep(
        env="one_step",
        agents={"td": agent},
        sweep={"alpha": [0.5, 3, 4]},
        runs=3,
        episodes=2000,
        score="last",
        metrics=["start_value", "return"],
    )
    summary = results["summary"].query("metric == 'start_value'")
    assert (summary["diverged"].tolist(), summary["runs"].tolist(), summary["mean"].iloc[0]) == (
        [0, 3, 3],
        [3, 0, 0],
        1,
    )
    assert "td, alpha=3; td, alpha=4: 3 of 3 runs diverged" in results.manifest["notes"][0]


def test_rms_error_leaves_out_terminal_states():
    agent = {"type": "td_prediction", "alpha": 0, "value": {"type": "table", "initial": 0.5}}
    assert column(
        sweep(env="random_walk", agents={"td": agent}, runs=1, episodes=1)["summary"]
    ) == pytest.approx([0.2357], abs=5e-5)
    assert column(sweep(env="a_split", agents={"td": agent}, runs=1, episodes=1)["summary"]) == pytest.approx(
        [np.sqrt(0.5 / 3)]
    )


@pytest.mark.parametrize(("limit", "value"), [("max_steps", 2), ("horizon", 1)])
def test_td_bootstraps_past_a_cap_but_not_past_a_horizon(limit, value):
    agent = {"type": "td_prediction", "alpha": 0.5}
    results = sweep(
        jit=False,
        env={"type": "chain", "states": 1},
        gamma=0.5,
        agents={"td": agent},
        runs=1,
        episodes=100,
        **{limit: 1},
    )
    assert column(results["values"], "value") == pytest.approx([value])
    assert column(results["summary"], "capped") == [100 * (limit == "max_steps")]


def test_more_agents_metrics_runs_and_snapshots_change_no_number():
    alone = sweep(per_run=True, **CLIFF)
    more = {
        "agents": ["q_learning", "sarsa"],
        "runs": 30,
        "metrics": ["return", "policy_value", "test_steps"],
        "test_episodes": 1,
    }
    crowded = sweep(per_run=True, **{**CLIFF, **more}, points=4, record={"values": [7], "trajectory": [3]})
    assert np.array_equal(
        column(crowded["runs"], "value", agent="sarsa", metric="return")[:12], column(alone["runs"], "value")
    )


def test_windows_and_scores_are_means_of_episodes():
    each = column(sweep(**CLIFF)["curves"])
    assert column(sweep(**CLIFF, points=4)["curves"]) == pytest.approx(each.reshape(4, 10).mean(axis=1))
    assert column(sweep(**CLIFF, points=[1, 7])["curves"]) == pytest.approx(each[[0, 6, 39]])
    for score, expected in (("mean", each.mean()), ("last", each[-1]), ({"last": 15}, each[-15:].mean())):
        assert column(sweep(**CLIFF, score=score)["summary"]) == pytest.approx([expected])


def test_a_budget_of_steps():
    spec = {
        "env": "cliff_walking",
        "agents": {"a": {"type": "td_prediction", "policy": "top_route"}},
        "runs": 1,
        "steps": 40,
        "points": 4,
    }
    curves = sweep(jit=False, **spec, metrics=["episodes_completed", "return", "reward"])["curves"]
    assert column(curves, metric="episodes_completed").tolist() == [0, 1, 1, 2]
    assert column(curves, metric="return") == pytest.approx([-10, -17, -17, -17])
    assert column(curves, metric="reward").tolist() == [-1] * 4


def test_test_episodes_agree_with_the_exact_value_of_the_greedy_policy():
    spec = {
        **CLIFF,
        "agents": ["q_learning", "value_iteration"],
        "params": {"alpha": 0.5},
        "episodes": 500,
        "points": 1,
        "max_steps": 500,
    }
    summary = sweep(**spec, metrics=["test_return", "policy_value"], test_episodes=3)["summary"]
    assert column(summary) == pytest.approx([-13] * 4)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_jobs_change_no_byte(tmp_path):
    spec = statrl.build({**CLIFF, "agents": ["sarsa", "q_learning"], "runs": 6000, "episodes": 100})
    for jobs in (1, 2):
        statrl.save_figures(
            statrl.sweep(spec, tmp_path / str(jobs), jobs=jobs), tmp_path / str(jobs), ["png", "pdf", "svg"]
        )
    assert files_in(tmp_path / "1") == files_in(tmp_path / "2")


def test_only_what_is_new_is_computed_and_an_edit_reuses_nothing_wrong(tmp_path):
    def counts(**changes):
        spec = {**CLIFF, "episodes": 100, "runs": 2600, "sweep": {"alpha": [0.2]}, **changes}
        results = statrl.sweep(statrl.build(spec), tmp_path, jobs=1)
        pd.testing.assert_frame_equal(results["summary"], sweep(**spec)["summary"], check_exact=True)
        return results.computed_runs, results.reused_runs

    assert counts() == (2600, 0)
    assert counts(title="Renamed") == (0, 2600)
    assert counts(runs=2700) == (200, 2500)
    assert counts(sweep={"alpha": [0.2, 0.4]}, agents=["sarsa", "q_learning"]) == (7800, 2600)
    assert counts(seed=1) == counts(params={"epsilon": 0.2}) == counts(gamma=0.9) == (2600, 0)


def test_an_edited_input_file_is_never_mistaken_for_the_old_one(tmp_path):
    for map, value in (("S.G", -2), ("S..G", -3)):
        (tmp_path / "map.txt").write_text(map)
        spec = statrl.build(
            {"env": {"type": "gridworld", "file": "map.txt"}, "agents": ["value_iteration"]}, folder=tmp_path
        )
        assert column(statrl.sweep(spec, tmp_path / "out")["summary"]) == [value]
