"""How a gradient becomes a change of weights. It is added to the optimizer's `sink`, and then applied."""

import math
from typing import Annotated, Literal

import numpy as np

from statrl_cli.approx.vectors import Vector
from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Doc
from statrl_cli.kernel.part import Part

OptimizerName = Annotated[Literal["sgd", "adam"], Doc("how gradients move the weights")]


class Optimizer(Part):
    """Plain gradient steps. The sink is the weights themselves, so a sparse gradient costs only its entries."""

    sink: Vector

    def scale(self, alpha: float) -> float:
        """What a gradient is multiplied by on its way to the sink."""
        return alpha

    def apply(self, weights: Array, alpha: float) -> None:
        pass


class Summed(Optimizer):
    """One plain step along several gradients, all taken at the same weights."""

    def scale(self, alpha: float) -> float:
        return 1.0

    def apply(self, weights: Array, alpha: float) -> None:
        for k in range(len(weights)):
            weights[k] += alpha * self.sink.cells[k]
            self.sink.cells[k] = 0.0


class Adam(Summed):
    """Adam (Kingma and Ba, 2015) with its usual constants, ascending."""

    mean: Array
    square: Array
    constants: Array  # in the weights' precision, which keeps the loop in it
    decayed: Array  # each beta to the power of the steps taken

    def apply(self, weights: Array, alpha: float) -> None:
        self.decayed[0] *= 0.9
        self.decayed[1] *= 0.999
        correction, gradient = math.sqrt(1.0 - self.decayed[1]), self.sink.cells
        self.constants[3], self.constants[4] = alpha * correction / (1.0 - self.decayed[0]), 1e-8 * correction
        fast, slow, tiny = self.constants[0], self.constants[1], self.constants[2]
        rate, guard = self.constants[3], self.constants[4]
        for k in range(len(weights)):
            # `tiny` keeps an idle weight's moments from decaying into subnormal numbers, which are slow
            mean = (self.mean[k] + fast * (gradient[k] - self.mean[k]) + tiny) - tiny
            square = (self.square[k] + slow * (gradient[k] * gradient[k] - self.square[k]) + tiny) - tiny
            self.mean[k], self.square[k], gradient[k] = mean, square, 0.0
            weights[k] += rate * mean / (np.sqrt(square) + guard)


def optimizer_for(name: str, weights: Array) -> Optimizer:
    if name == "sgd":
        return Optimizer(Vector(weights))
    if name == "summed":
        return Summed(Vector(np.zeros_like(weights)))
    gradient, mean, square = (np.zeros_like(weights) for _ in range(3))
    return Adam(
        Vector(gradient), mean, square, np.array([0.1, 0.001, 1e-25, 0, 0], weights.dtype), np.ones(2)
    )
