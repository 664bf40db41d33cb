"""Ascent along the true policy gradient."""

from collections.abc import Iterator

from statrl_cli.context import Context
from statrl_cli.errors import InputError
from statrl_cli.estimate import Batch, Estimate, Trial
from statrl_cli.gradients.actors import ActorFunction
from statrl_cli.gradients.held import HeldActor
from statrl_cli.parameters import NonNegative
from statrl_cli.registry import register

DEFAULT_ROUNDS = 100


def rounds_of(trial: Trial) -> range:
    if trial.episodes or trial.steps:
        raise InputError("this agent works in rounds, so its budget is iterations", ("agent",))
    return range(trial.iterations or DEFAULT_ROUNDS)


@register("agent")
def exact_gradient(context: Context, alpha: NonNegative = 0.1, actor: ActorFunction = "linear") -> Batch:
    """Gradient ascent with no sampling, by the policy gradient theorem. d is the discounted occupancy.

        theta += alpha * sum_s d(s) sum_a pi(a | s) A(s, a) grad log pi(a | s)

    Parameters:
        alpha: the step size
    """
    context.problem.known_model("the exact gradient")

    def rounds(trial: Trial) -> Iterator[Estimate]:
        held = HeldActor(context, actor)
        held.begin(trial)
        for _ in rounds_of(trial):
            held.add_exact_gradient()
            held.step(alpha)
            yield held.estimate()

    return Batch(
        rounds, HeldActor(context, actor).provides, default_metric="policy_value", random=actor.type == "mlp"
    )
