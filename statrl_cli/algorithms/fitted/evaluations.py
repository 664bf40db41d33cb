"""The three ways to evaluate a policy by regression. A policy of None is the one that made the data."""

import itertools
from collections.abc import Iterator

from statrl_cli.core.arrays import Array
from statrl_cli.offline.dataset import Dataset
from statrl_cli.offline.fitted import Fitted
from statrl_cli.offline.options import Method
from statrl_cli.offline.rounds import Evaluation
from statrl_cli.policies.batched import Policy


def direct(data: Dataset, policy: Policy | None) -> Iterator[Fitted]:
    """V = argmin_f sum_i rho_i (f(s_i) - G_i)^2, where rho_i is the product of pi / b after move i."""
    return itertools.repeat(data.fit_rows(data.returns(), weights=data.later_ratios(policy)))


def iterative(data: Dataset, policy: Policy | None) -> Iterator[Fitted]:
    """V_k+1 = argmin_f sum_i (f(s_i) - (r_i + gamma V_k(s'_i)))^2; for Q, V_k = sum_a pi(a | .) Q_k(., a)."""
    q = data.first_guess()
    while True:
        targets = data.reward + data.gamma * data.at_next_state(q.under(policy))  # r + gamma V_k(s')
        q = data.fit(targets)
        yield q


def fixed_point(data: Dataset, policy: Policy | None) -> Iterator[Fitted]:
    """V = argmin_f sum_i (f(s_i) - (r_i + gamma V(s'_i)))^2, with the same V on both sides. This is LSTD."""

    def targets(q: Fitted) -> Array:
        return data.reward + data.gamma * data.at_next_state(q.under(policy))

    q = data.fixed_point(targets)
    yield q
    yield data.fit(targets(q))  # the same again, if it was solved


EVALUATIONS: dict[Method, Evaluation] = {"direct": direct, "iterative": iterative, "fixed_point": fixed_point}
