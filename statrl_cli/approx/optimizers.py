"""How added gradients become a change of weights."""

import math
from typing import Annotated, Any, Literal

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Doc
from statrl_cli.kernel.part import Part

OptimizerName = Annotated[Literal["sgd", "adam"], Doc("how gradients move the weights")]


class Sgd(Part):
    """Gradients, times alpha, go straight into the weights, so a sparse one costs only its entries."""

    unused: int

    def in_place(self) -> bool:
        return True

    def scale(self, alpha: float) -> float:
        return alpha

    def apply(self, weights: Array, gradient: Array, alpha: float) -> None:
        pass


class SummedSgd(Part):
    """One step along the sum of many gradients, all taken at the same weights."""

    unused: int

    def in_place(self) -> bool:
        return False

    def scale(self, alpha: float) -> float:
        return 1.0

    def apply(self, weights: Array, gradient: Array, alpha: float) -> None:
        for k in range(len(weights)):
            weights[k] += alpha * gradient[k]
            gradient[k] = 0.0


class Adam(SummedSgd):
    """Adam (Kingma and Ba, 2015) with its usual constants, ascending."""

    mean: Array
    square: Array
    constants: Array  # in the weights' precision, which keeps the loop in it
    decayed: Array  # each beta to the power of the steps taken

    def apply(self, weights: Array, gradient: Array, alpha: float) -> None:
        self.decayed[0] *= 0.9
        self.decayed[1] *= 0.999
        correction = math.sqrt(1.0 - self.decayed[1])
        self.constants[3], self.constants[4] = alpha * correction / (1.0 - self.decayed[0]), 1e-8 * correction
        fast, slow, tiny = self.constants[0], self.constants[1], self.constants[2]
        rate, guard = self.constants[3], self.constants[4]
        for k in range(len(weights)):
            # `tiny` keeps an idle weight's moments from decaying into subnormal numbers, which are slow
            mean = (self.mean[k] + fast * (gradient[k] - self.mean[k]) + tiny) - tiny
            square = (self.square[k] + slow * (gradient[k] * gradient[k] - self.square[k]) + tiny) - tiny
            self.mean[k], self.square[k], gradient[k] = mean, square, 0.0
            weights[k] += rate * mean / (np.sqrt(square) + guard)


def optimizer_for(name: str, weights: Array, deferred: bool) -> Any:
    if name == "adam":
        constants = np.array([0.1, 0.001, 1e-25, 0, 0], weights.dtype)
        return Adam(0, np.zeros_like(weights), np.zeros_like(weights), constants, np.ones(2))
    return SummedSgd(0) if deferred else Sgd(0)
