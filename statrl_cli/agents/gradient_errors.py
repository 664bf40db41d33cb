"""How a gradient's estimator is judged against the exact gradient."""

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.metric import Metric

GRADIENT_METRICS = {
    "gradient_error": Metric("Squared error of the gradient", "lower"),
    "gradient_bias": Metric("Squared bias of the gradient", "lower"),
    "gradient_variance": Metric("Variance of the gradient", "lower"),
}


class GradientErrors:
    """Over the rounds so far."""

    def __init__(self) -> None:
        self.count, self.total, self.squares = 0, np.zeros(()), 0.0

    def add(self, error: Array) -> dict[str, float]:
        self.count, self.total, self.squares = (
            self.count + 1,
            self.total + error,
            self.squares + error @ error,
        )
        bias = np.square(self.total / self.count).sum()
        variance = (self.squares - self.count * bias) / (self.count - 1) if self.count > 1 else np.nan
        return dict(zip(GRADIENT_METRICS, map(float, (error @ error, bias, variance))))
