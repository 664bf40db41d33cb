import numpy as np
from lab import problem_of

from statrl_cli.envs.horizon import with_horizon
from statrl_cli.exact.truth import truth_of

# From state 0: end, or risk state 1, where one may stay for ever or go back.
RISK = [
    (0, 0, 0, 1, 0, True),
    (0, 1, 1, 0.01, 0, False),
    (0, 1, 0, 0.99, 0, True),
    (1, 0, 1, 1, -1, False),
    (1, 1, 0, 1, -1, False),
]


def test_a_policy_never_ends_only_if_it_can_reach_a_trap():
    never_ends = truth_of(problem_of(RISK)).never_ends
    assert never_ends(np.array([[0.0, 1], [1, 0]]))
    assert not never_ends(np.array([[1.0, 0], [1, 0]]))
    assert not never_ends(np.array([[0.0, 1], [0.999, 0.001]]))


def test_never_ending_is_no_fault_on_a_continuing_problem_and_impossible_with_a_horizon():
    assert not truth_of(problem_of([(0, 0, 0, 1, 1, False)], gamma=0.9)).never_ends(np.ones((1, 1)))
    assert not truth_of(with_horizon(problem_of(RISK), 3)).never_ends(np.tile([[0.0, 1], [1, 0]], (3, 1)))
