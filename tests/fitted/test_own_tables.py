"""The tables that fitted agents declare are those that they write."""

import pytest

import statrl_cli as statrl
from statrl_cli.api.preflight import rehearsed_plans

LOGS = {
    "listed": "episode,state,action,reward,next_state,terminated\n1,a,x,1,b,0\n1,b,y,1,,1\n",
    "vector": "episode,state_0,action,reward,next_state_0,terminated\n1,0,x,1,1,0\n1,1,y,1,,1\n",
}


def built(folder, log, agent="fitted_q_iteration", **more):
    (folder / "log.csv").write_text(LOGS[log])
    spec = {"data": "log.csv", "gamma": 0.9, "agents": {agent: {"value": "linear", "resamples": 0}}, **more}
    return statrl.build(spec, folder=folder)


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("agent", ["fitted_q_iteration", "fitted_evaluation"])
@pytest.mark.parametrize("horizon", [None, 2])
def test_the_declared_columns_are_written(tmp_path, log, agent, horizon):
    spec = built(tmp_path, log, agent, horizon=horizon)
    results = statrl.sweep(spec, jobs=1, jit=False)
    for name, columns in rehearsed_plans(spec)[0].traits.own_tables.items():
        assert list(results[name]) == ["agent", *columns]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"table": "estimate"}, "did you mean 'estimates'"),
        ({"table": "coverage", "statistic": "status"}, "unknown statistic 'status'"),
        ({"table": "estimates", "where": {"estimater": "fitted"}}, "did you mean 'estimator'"),
    ],
)
def test_a_mistake_about_them_shows_before_the_run(tmp_path, entry, complaint):
    with pytest.raises(statrl.InputError, match=complaint):
        rehearsed_plans(built(tmp_path, "listed", expect=[{**entry, "at_least": 0}]))


def test_a_sound_claim_about_them_is_checked(tmp_path):
    entry = {"table": "estimates", "where": {"estimator": "fitted"}, "value": 1.9}
    assert [finding.passed for finding in statrl.check(built(tmp_path, "listed", expect=[entry]))] == [True]
