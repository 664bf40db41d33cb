"""What is known of every learner that works in rounds."""

from statrl_cli.core.metric import Metric
from statrl_cli.core.registry import register
from statrl_cli.metrics.kinds import OfRounds


@register("metric")
def iterations() -> Metric:
    """The rounds taken so far."""
    return OfRounds("Iterations", "lower", measure=lambda taken, estimate: taken)


@register("metric")
def converged() -> Metric:
    """1 once a further round would change nothing."""
    return OfRounds("Converged", "higher", measure=lambda taken, estimate: estimate.converged)
