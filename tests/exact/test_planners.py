import numpy as np
import pytest
from lab import choice, column, env, problem_of, sweep

from statrl_cli import InputError
from statrl_cli.core.registry import register
from statrl_cli.exact import solvers
from statrl_cli.exact.backup import Backup, backup_of
from statrl_cli.exact.truth import truth_of
from statrl_cli.kernel.arena import Arena
from statrl_cli.kernel.cache import Kernel
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Trial

PLANNERS = ["value_iteration", "q_value_iteration", "policy_iteration"]


def rounds(problem, agent, iterations=None):
    return choice("agent", agent).build(Context(problem)).rounds(Trial(0, 0, iterations))


def solution(problem, agent, iterations=None):
    *_, estimate = rounds(problem, agent, iterations)
    assert estimate.converged
    return estimate


@pytest.mark.parametrize("planner", PLANNERS)
def test_tiny_rewards_are_worth_waiting_for(planner):
    rows = [
        (0, 0, 0, 1, 1e-11, True),
        (0, 1, 1, 1, 0, False),
        (1, 0, 2, 1, 0, False),
        (2, 0, 2, 1, 5e-11, True),
    ]
    estimate = solution(problem_of(rows, gamma=0.9), planner)
    assert estimate.values(None)[0] == pytest.approx(4.05e-11, rel=1e-9, abs=0)
    assert estimate.policy[0].tolist() == [0, 1]


@pytest.mark.parametrize("planner", ["policy_evaluation", "iterative_policy_evaluation"])
def test_value_flows_back_along_a_one_way_chain(planner):
    rows = [(0, 0, 1, 1, 1, False), (1, 0, 2, 1, 2, False), (2, 0, 2, 1, 8, True)]
    estimate = solution(problem_of(rows, gamma=0.5), planner)
    assert estimate.values(np.ones((3, 1))) == pytest.approx([1 + 2 / 2 + 8 / 4, 2 + 8 / 2, 8])


def test_the_tolerance_bounds_the_error_and_not_only_the_last_change():
    """A loop that pays 1 is worth 1 / (1 - gamma), and a sweep closes only a hundredth of the gap."""
    problem = problem_of([(0, 0, 0, 1, 1, False)], gamma=0.99)
    estimate = solution(problem, {"type": "value_iteration", "tolerance": 0.01})
    assert estimate.values(None) == pytest.approx([100], abs=0.01)


def test_one_huge_penalty_does_not_stop_the_sweeps_early():
    rows = [(0, 0, 0, 1, 1, False), (0, 1, 1, 1, 0, False), (1, 0, 1, 1, -1e12, True)]
    assert solution(problem_of(rows, gamma=0.9), "value_iteration").values(None)[0] == pytest.approx(
        10, abs=1e-8
    )


def test_sweeps_stop_even_if_rounding_keeps_them_swinging():
    swing = problem_of([(0, 0, 1, 1, 1, False), (1, 0, 0, 1, -1, False)], gamma=0.99)
    estimate = solution(swing, {"type": "value_iteration", "tolerance": 1e-20})
    assert estimate.values(None) == pytest.approx([1 / 1.99, -1 / 1.99], abs=1e-13)


def test_the_solver_for_large_problems_takes_rewards_of_any_size():
    model = env({"type": "random_mdp", "states": 400}).model
    tiny = model.with_outcomes(model.probability, model.reward * 2.0**-80)
    assert np.array_equal(solvers.optimal_values(tiny, 0.9), solvers.optimal_values(model, 0.9) * 2.0**-80)


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_free_loop_cannot_put_off_a_debt(planner):
    rows = [(0, 0, 0, 1, 0, False), (0, 1, 1, 1, 1, False), (1, 0, 1, 1, -2, True)]
    assert solution(problem_of(rows), planner).values(None).tolist() == [0, -2]


@pytest.mark.parametrize("planner", PLANNERS)
def test_nor_can_a_loop_whose_rewards_cancel(planner):
    rows = [(0, 0, 1, 1, 1, False), (1, 0, 0, 1, -1, False), (0, 1, 0, 1, -5, True), (1, 1, 1, 1, -5, True)]
    assert solution(problem_of(rows), planner).values(None).tolist() == [-4, -5]


@pytest.mark.parametrize("planner", [*PLANNERS, "plug_in"])
def test_a_planner_walks_straight_to_a_goal_that_it_could_put_off_for_free(planner):
    corridor = env({"type": "gridworld", "map": "S....G", "step_reward": 0, "goal_reward": 1})
    assert truth_of(corridor).start_value(solution(corridor, planner).policy, cap=5) == 1


@pytest.mark.parametrize("last", [-0.3, -0.30000000000000010])
def test_gains_and_losses_that_cancel_tie_with_nothing(last):
    rows = [
        (0, 0, 0, 1, 0, False),
        (0, 1, 1, 1, 0.1, False),
        (1, 0, 2, 1, 0.2, False),
        (2, 0, 2, 1, last, True),
    ]
    assert truth_of(problem_of(rows)).optimal_policy[0].tolist() == [0.5, 0.5]


def test_a_fair_bet_that_can_be_repeated_earns_nothing():
    bet = [(0, 0, 0, 1 / 3, reward, False) for reward in (0.1, 0.2, -0.3)]
    assert truth_of(problem_of([*bet, (0, 1, 0, 1, -1, True)])).optimal_values.tolist() == [0]


def test_a_state_with_nothing_to_earn_is_worth_exactly_nothing():
    rows = [(0, 0, 0, 0.9, 0, False), (0, 0, 0, 0.1, 0, True), (0, 1, 0, 1, 0, True)]
    rows += [(1, 0, 0, 0.5, 0.3, False), (1, 0, 2, 0.5, 0, False), (2, 0, 2, 1, 1, False)]
    assert truth_of(problem_of(rows, gamma=0.9)).optimal_policy[0].tolist() == [0.5, 0.5]


def test_policy_iteration_takes_a_round_a_state_unless_it_has_no_budget():
    quits = [(state, 0, state, 1, 0, True) for state in range(60)]
    walks = [(state, 1, min(state + 1, 59), 1, state == 59, state == 59) for state in range(60)]
    chain = problem_of(quits + walks, gamma=0.99)
    assert len(list(rounds(chain, "policy_iteration", 1000))) == 60
    hurried = list(rounds(chain, "policy_iteration"))
    assert solvers.PLAIN_ROUNDS < len(hurried) < 25
    assert hurried[-1].values(None) == pytest.approx(0.99 ** np.arange(59, -1, -1))


@Kernel
def planned_in(copies, run, values):
    backup = copies.at(run)
    backup.reward[0] = run
    for _ in range(60):
        backup.sweep(0.5, values, values, False)


def test_compiled_code_can_plan_on_a_backup_that_each_run_rewrites():
    fixed = backup_of(problem_of([(0, 0, 0, 1, 0, False)]).model)
    backup = Backup(fixed.first, fixed.next_state, fixed.onward.copy(), fixed.reward.copy(), 1, 1)
    arena, values = Arena(backup, 3), np.zeros((3, 1))
    for run in range(3):
        planned_in(arena.copies(backup), run, values[run])
    assert values.ravel() == pytest.approx([0, 2, 4])


@pytest.mark.parametrize("agent", ["value_iteration", "sarsa", "fitted_q_iteration"])
def test_values_too_large_for_a_number_are_refused(agent):
    @register("env")
    def jackpot():
        """Pays without end."""
        return problem_of([(0, 0, 0, 1, 1e308, False)], gamma=0.9, max_steps=10)

    with pytest.raises(InputError, match="more than a number can hold"):
        sweep(env="jackpot", agents=[agent])


def test_so_are_values_that_overflow_only_after_the_cap():
    rows = [(0, 0, 0, 1 - 1e-12, 1e300, False), (0, 0, 0, 1e-12, 0, True)]
    with pytest.raises(InputError, match="more than a number can hold"):
        rounds(problem_of(rows), "value_iteration")


@pytest.mark.parametrize("horizon", [400_000, 10**12])
def test_a_horizon_too_long_for_memory_is_refused(horizon):
    with pytest.raises(
        InputError, match=r"or here a horizon of 176,470\. To cut episodes short, use max_steps"
    ):
        sweep(env="cliff_walking", agents=["sarsa"], horizon=horizon)


def test_a_long_horizon_takes_one_pass_to_evaluate():
    results = sweep(
        env={"type": "gridworld", "map": "SG", "step_reward": 1, "goal_reward": 0},
        horizon=5000,
        agents=["backward_induction"],
        metrics=["policy_value"],
    )
    assert column(results["summary"]) == pytest.approx([5000])


def test_a_problem_whose_end_is_out_of_reach_is_continuing():
    rows = [(0, 0, 1, 1, 1, False), (1, 0, 0, 1, 1, False), (2, 0, 3, 1, 0, False), (3, 0, 3, 1, 0, True)]
    assert problem_of(rows).continuing
    assert not problem_of(rows, start=[0.5, 0, 0.5, 0]).continuing
