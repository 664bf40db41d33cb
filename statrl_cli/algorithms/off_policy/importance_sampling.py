"""Off-policy Monte Carlo prediction."""

from typing import Literal

import numpy as np

from statrl_cli.agents.prediction import EpisodicPrediction, prediction_fields
from statrl_cli.approx.function import Outputs, StateValues
from statrl_cli.approx.table import table
from statrl_cli.core.arrays import Array
from statrl_cli.core.parameters import BehaviourPolicy, TargetPolicy
from statrl_cli.core.registry import register
from statrl_cli.experience.episode import Visits, new_episode, visit_rule
from statrl_cli.learning.context import Context


class OffPolicyMonteCarlo(EpisodicPrediction):
    weighted: bool
    ratios: Array  # rho from each step to the episode's end
    sums: Array  # by state: of rho G
    totals: Array  # and of rho, or the visits

    def end_episode(self) -> None:
        length, rho = self.episode.close(self.gamma), 1.0
        for t in range(length - 1, -1, -1):
            state, action, _ = self.episode.at(t)
            rho *= self.importance.ratio(state, action)
            self.ratios[t] = rho
        for t in range(length):
            state, _, return_ = self.episode.at(t)
            if self.visit.counts_in(state):
                self.sums[state] += self.ratios[t] * return_
                self.totals[state] += self.ratios[t] if self.weighted else 1.0
                if self.totals[state] > 0.0:
                    self.v.set(state, self.average(state))

    def average(self, state: int) -> float:
        return self.sums[state] / self.totals[state]


@register("agent")
def importance_sampling(
    context: Context,
    average: Literal["weighted", "ordinary"] = "weighted",
    visits: Visits = "first",
    policy: TargetPolicy = "optimal",
    behaviour: BehaviourPolicy = "uniform",
) -> OffPolicyMonteCarlo:
    """Evaluates one policy from another's returns. rho is the product of pi(A | S) / b(A | S) from a visit on.

        ordinary: V(s) = sum rho G / n;  weighted: V(s) = sum rho G / sum rho

    Parameters:
        average: which of the two
    """
    totals, episode = np.zeros(context.problem.state_count), new_episode(context)
    return OffPolicyMonteCarlo(
        **prediction_fields(
            context, StateValues(table(context, Outputs(1, by_action=False))), policy, behaviour
        ),
        episode=episode,
        visit=visit_rule(context, visits),
        weighted=average == "weighted",
        ratios=np.zeros_like(episode.returns),
        sums=np.zeros_like(totals),
        totals=totals,
    )
