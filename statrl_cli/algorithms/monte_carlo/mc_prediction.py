"""Monte Carlo prediction."""

from statrl_cli.agents.prediction import EpisodicPrediction, prediction_fields
from statrl_cli.approx.function import state_values
from statrl_cli.approx.table import Tabular
from statrl_cli.core.parameters import Rate, TargetPolicy, Value
from statrl_cli.core.registry import register
from statrl_cli.experience.episode import Visits, new_episode, visit_rule
from statrl_cli.learning.context import Context
from statrl_cli.policies.schedules import Schedule, averaging_step


class MonteCarloPrediction(EpisodicPrediction):
    alpha: Schedule

    def end_episode(self) -> None:
        for t in range(self.episode.close(self.gamma)):
            state, _, return_ = self.episode.at(t)
            if self.visit.counts_in(state):
                self.v.move_towards(state, return_, self.alpha.use_in(state))


@register("agent")
def mc_prediction(
    context: Context,
    alpha: Rate | None = None,
    visits: Visits | None = None,
    policy: TargetPolicy = "uniform",
    value: Value = "table",
) -> MonteCarloPrediction:
    """Moves each visited state towards its return. With features or a network it is gradient Monte Carlo.

        w += alpha * (G_t - V(S_t)) * grad V(S_t)

    Parameters:
        alpha: the step size; by default 1/n, which gives sample averages
        visits: which of an episode's visits to a state count; by default the first for a table, else every one
    """
    v = state_values(context, value)
    return MonteCarloPrediction(
        **prediction_fields(context, v, policy, None),
        episode=new_episode(context),
        visit=visit_rule(context, visits or ("first" if isinstance(v.function, Tabular) else "every")),
        alpha=averaging_step(context, alpha, v.function),
    )
