import numpy as np
import pytest
from lab import column, problem_of, sweep

import statrl_cli as statrl
from statrl_cli.core.registry import register
from statrl_cli.exact.truth import truth_of
from statrl_cli.runner.plan import plan_of
from statrl_cli.runner.references import reference_of, why_no_line

LINES = ["optimal", "policy", "epsilon_greedy", "best_epsilon_greedy", "td_fixed_point", "projection"]


def plan(**spec):
    return plan_of(statrl.build(spec).configurations[0])


@pytest.mark.parametrize(("lake", "best"), [("FrozenLake-v1", 0.74419), ("FrozenLake8x8-v1", 0.91322)])
def test_the_optimum_of_a_lake_is_the_best_within_its_time_limit(lake, best):
    pytest.importorskip("gymnasium")
    metrics = ["policy_value", "test_return", "test_discounted_return"]
    results = sweep(
        env={"type": "gymnasium", "id": lake},
        agents=["value_iteration", "policy_iteration"],
        metrics=metrics,
        figures=[{"x": "agent", "lines": ["optimal"]}],
    )
    assert column(results["references"], "value") == pytest.approx([best] * 6, abs=5e-6)
    assert (column(results["summary"], metric="policy_value") < best).all()


def test_the_best_return_is_not_that_of_the_best_discounted_policy():
    @register("env")
    def now_or_later():
        """Pays 2 at once, or 3 a step later."""
        return problem_of([(0, 0, 0, 1, 2, True), (0, 1, 1, 1, 0, False), (1, 0, 1, 1, 3, True)], gamma=0.5)

    learning = plan(env="now_or_later", agents=["sarsa"], metrics=["return", "discounted_return"])
    assert reference_of(learning, "optimal").metrics == {"return": 3, "discounted_return": 2}
    assert reference_of(learning, "epsilon_greedy").metrics["return"] == pytest.approx(0.95 * 2 + 0.05 * 3)
    assert reference_of(learning, "best_epsilon_greedy").metrics["return"] == pytest.approx(
        0.95 * 3 + 0.05 * 2
    )


def test_rewards_without_end_have_a_best_within_the_cap():
    grid = {"type": "gridworld", "map": "SG", "step_reward": 1, "goal_reward": 0}
    farming = plan(env=grid, agents=["sarsa"], max_steps=10**12, metrics=["return"])
    assert reference_of(farming, "optimal").metrics["return"] == pytest.approx(1e12, rel=1e-12)


@pytest.mark.parametrize(("cap", "best"), [(900, 1000), (1002, 1001), (100_000, 99_999)])
def test_a_slow_income_overtakes_a_prize_only_in_a_long_episode(cap, best):
    rows = [(0, 0, 0, 1, 1000, True), (0, 1, 1, 1, 0, False), (1, 0, 1, 1, 1, False)]
    assert truth_of(problem_of(rows)).best_start_value(1.0, cap) == best


def test_a_gain_that_is_dying_away_is_not_counted_for_every_step_to_the_cap():
    truth = truth_of(problem_of([(0, 0, 0, 0.5, 1, False), (0, 0, 0, 0.5, 1, True)], max_steps=10**9))
    assert truth.start_value(np.ones((1, 1))) == pytest.approx(2, abs=1e-12)


@pytest.mark.parametrize(
    "spec",
    [
        {
            "env": "cliff_walking",
            "agents": ["sarsa"],
            "metrics": ["return", "steps", "policy_value", "test_return"],
        },
        {
            "env": "random_walk",
            "agents": ["td_prediction"],
            "metrics": ["rms_error", "start_value", "return"],
        },
        {"env": "random_walk", "agents": ["lstd"], "metrics": ["rms_error", "start_value", "return"]},
        {"env": "mountain_car", "agents": [{"type": "sarsa", "value": "linear"}], "metrics": ["return"]},
        {"env": "lqr", "agents": ["reinforce"], "metrics": ["return", "discounted_return"]},
    ],
)
def test_whether_a_line_exists_is_known_without_solving(spec):
    made = plan(**spec)
    for name in LINES:
        reference = reference_of(made, name)
        assert (why_no_line(made, name, None) is None) == (reference is not None)
        for metric in made.metrics:
            assert (why_no_line(made, name, metric) is None) == bool(
                reference and metric in reference.metrics
            )


def test_the_regulator_s_optimum_knows_its_cap():
    short = plan(env="lqr", agents=["reinforce"], max_steps=1, metrics=["discounted_return"])
    assert reference_of(short, "optimal").metrics["discounted_return"] == pytest.approx(-(0.9 + 0.1) * 10**2)
