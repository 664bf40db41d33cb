import pytest
from lab import column, sweep

SIDES = ["optimality_gap", "lost_advantage"]


@pytest.mark.parametrize("setting", [{"gamma": 0.8}, {"gamma": 1}, {"gamma": 1, "horizon": 4}], ids=str)
def test_the_two_sides_agree_as_a_policy_improves(setting):
    env = {"type": "random_mdp", "states": 6, "fewest_actions": 2, "ending": 0.7, "seed": 3}
    curves = sweep(env=env, agents=["exact_gradient"], iterations=3, metrics=SIDES, **setting)["curves"]
    gap, lost = (column(curves, metric=side) for side in SIDES)
    assert gap.min() > 0.01
    assert lost == pytest.approx(gap, abs=1e-9)


def test_the_top_route_loses_four_steps():
    agent = {"type": "fitted_q_iteration", "behaviour": "top_route", "trajectories": 1}
    summary = sweep(env="cliff_walking", agents={"logged": agent}, runs=1, metrics=SIDES)["summary"]
    assert column(summary) == pytest.approx([17 - 13, 17 - 13])


def test_a_cap_leaves_out_the_optimal_value_of_where_it_cuts():
    env = {"type": "gridworld", "map": "S..G"}
    summary = sweep(env=env, agents=["value_iteration"], max_steps=2, metrics=SIDES)["summary"]
    assert [column(summary, metric=side)[0] for side in SIDES] == pytest.approx([-3 + 2, 0])
