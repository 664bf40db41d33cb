"""A log that stops in a state which it never leaves."""

import pytest
from logs import learn, mean_of, notes_of, q_of
from pytest import approx

CONTROL = [
    {"type": "fitted_q_iteration"},
    {"type": "fitted_q_iteration", "value": {"type": "linear", "features": "one_hot"}},
    {"type": "fitted_policy_iteration"},
    {"type": "fitted_policy_iteration", "evaluation": "fixed_point"},
]
WHOLE = " ".join(f"g{k},a,good,-1,,1,0 b{k},a,bad,-3,,1,0" for k in range(99))
ENDINGS = {  # each with the logged rewards after its first row, at gamma 1
    "x,a,good,-1,c,0,1": 0,
    "x,a,good,-1,c,0,0 x,c,good,-1,d,0,0 x,d,good,-1,e,0,1": -2,
    "x,a,good,-1,c,0,0 x,c,good,-1,c,0,0 x,c,good,-1,d,0,1": -2,
}


def choice_in(results, state):
    return results["policy"].query("state == @state and probability > 0")["action"].tolist()


@pytest.mark.parametrize("agent", CONTROL)
@pytest.mark.parametrize("ending", ENDINGS)
def test_one_cut_episode_keeps_its_rewards_and_decides_nothing(tmp_path, agent, ending):
    results = learn(tmp_path, f"{WHOLE} {ending}", agent, gamma=1)
    assert choice_in(results, "a") == ["good"]
    assert mean_of(results, "estimated_value") == approx(
        -1 + (ENDINGS[ending] - 1) / 100
    )  # and one more step
    assert "decides" not in notes_of(results)


@pytest.mark.parametrize(("gamma", "worst"), [(1, -300_000), (0.999, -3000)])
def test_an_evaluation_keeps_the_bound_for_its_range(tmp_path, gamma, worst):
    agent = {"type": "fitted_evaluation", "policy": [0, 1], "resamples": 20}
    row = learn(tmp_path, f"{WHOLE} x,a,good,-1,c,0,1", agent, gamma=gamma)["estimates"].iloc[0]
    assert [row["value"], row["best"]] == approx([-1 - gamma / 100] * 2)
    assert -1.1 < row["ci_low"] < row["value"] < row["ci_high"] < -1
    assert row["worst"] == approx(-1 + gamma * worst / 100)


@pytest.mark.parametrize("value", ["table", {"type": "extra_trees", "trees": 1}])
def test_a_cut_row_goes_on_as_the_others_of_its_pair_do(tmp_path, value):
    if value != "table":
        pytest.importorskip("sklearn")
    log = "1,a,go,0,b,0,0 1,b,go,8,,1,0 2,a,go,0,,1,0 3,a,go,0,c,0,1 4,b,stop,-9,,1,0 5,a,stop,-9,,1,0"
    results = learn(tmp_path, log, {"type": "fitted_q_iteration", "value": value}, gamma=0.5)
    assert q_of(results)["a", "go"] == approx(0.5 * (8 + 0) / 2)


def test_a_long_cut_episode_keeps_its_value(tmp_path):
    walk = " ".join(f"1,s{k},go,1,s{k + 1},0,0" for k in range(60))
    assert q_of(learn(tmp_path, f"{walk} 2,s0,go,1,,1,0", gamma=0.5))["s0", "go"] == approx(1 + 0.5 * 2 / 2)


@pytest.mark.parametrize("agent", CONTROL)
@pytest.mark.parametrize(
    ("log", "chosen"),
    [
        ("1,A,x,-1,B,0,1 2,A,y,-2,,1,0", "y"),
        ("1,A,x,-1,B,0,1 2,A,x,-1,B,0,1 3,A,x,-1,,1,0 4,A,y,-2,,1,0", "y"),
        ("1,A,x,-1,B,0,1 2,A,x,-1,,1,0 3,A,x,-1,,1,0 4,A,y,-1.4,,1,0", "x"),
    ],
)
def test_a_choice_that_a_gap_decides_is_named(tmp_path, agent, log, chosen):
    results = learn(tmp_path, log, agent, gamma=1)
    assert choice_in(results, "A") == [chosen]
    assert "A gap in the log decides the choice in 1 state: A." in notes_of(results)
