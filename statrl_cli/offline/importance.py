"""A policy's value from another's episodes, by importance sampling."""

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.experience.returns import log_ratios_to_go, sums_to_go
from statrl_cli.offline.evaluation import WIDEST_LOG_RATIO
from statrl_cli.offline.log import Log
from statrl_cli.policies.batched import Policy


class ImportanceSampling:
    """Each episode's return G, and its ratio rho = prod_t pi(a_t | s_t) / b(a_t | s_t)."""

    def __init__(self, log: Log, policy: Policy, gamma: float) -> None:
        assert log.action_probability is not None
        moves = log.transitions
        self.firsts = np.flatnonzero(moves.time == 0)
        self.returns = sums_to_go(moves, moves.reward, gamma)[self.firsts]
        log_ratio = log_ratios_to_go(moves, policy, log.action_probability)[self.firsts]
        self.ratio = np.exp(np.minimum(log_ratio, WIDEST_LOG_RATIO))
        # Long episodes' ratios may all underflow, but their sizes beside the largest do not
        self.possible = bool(log_ratio.max() > -np.inf)
        self.relative = np.exp(log_ratio - log_ratio.max()) if self.possible else self.ratio

    @property
    def effective_episodes(self) -> float:
        """(sum rho)^2 / sum rho^2."""
        return float(self.relative.sum() ** 2 / (self.relative @ self.relative)) if self.possible else 0.0

    def estimates(self, row_weight: Array | None = None) -> list[float]:
        """The ordinary one, mean(rho G), and the weighted one, sum(rho G) / sum(rho)."""
        if not self.possible:
            return [np.nan, np.nan]
        weight = np.ones(len(self.firsts)) if row_weight is None else row_weight[self.firsts]
        ordinary = np.average(self.ratio * self.returns, weights=weight)
        return [float(ordinary), float(np.average(self.returns, weights=self.relative * weight))]
