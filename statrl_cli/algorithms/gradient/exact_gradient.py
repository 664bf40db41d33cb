"""Ascent along the true policy gradient."""

from collections.abc import Iterator

from statrl_cli.agents.held import HeldActor
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Rate
from statrl_cli.core.registry import Choice, register
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Batch, Estimate, Trial
from statrl_cli.policies.actors import ActorFunction
from statrl_cli.policies.schedules import step_size

DEFAULT_ROUNDS = 100


def step_sizes(context: Context, alpha: Choice, trial: Trial) -> list[float]:
    """One for each round, which a schedule counts as an episode."""
    if trial.episodes or trial.steps:
        raise InputError("this agent works in rounds, so its budget is iterations", ("agent",))
    if alpha.type == "by_visits":
        raise InputError(
            "a round's step is for all states at once, so it cannot go by visits", ("agent", "alpha")
        )
    schedule, rates = step_size(context, alpha), []
    for count in range(trial.iterations or DEFAULT_ROUNDS):
        context.clock["episodes"] = count
        rates.append(float(schedule.peek(0, 0)))
    return rates


@register("agent")
def exact_gradient(context: Context, alpha: Rate = 0.1, actor: ActorFunction = "linear") -> Batch:
    """Gradient ascent with no sampling, by the policy gradient theorem. d is the discounted occupancy.

        theta += alpha * sum_s d(s) sum_a pi(a | s) A(s, a) grad log pi(a | s)

    Parameters:
        alpha: the step size: a number, or a schedule that counts rounds as episodes
    """
    context.problem.known_model("the exact gradient")

    def rounds(trial: Trial) -> Iterator[Estimate]:
        held = HeldActor(context, actor)
        held.begin(trial)
        for rate in step_sizes(context, alpha, trial):
            held.add_exact_gradient()
            held.step(rate)
            yield held.estimate()

    return Batch(
        rounds, HeldActor(context, actor).provides, default_metric="policy_value", random=actor.type == "mlp"
    )
