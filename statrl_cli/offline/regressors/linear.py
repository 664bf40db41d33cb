"""Linear least squares. The features are the same in every round, so their Gram matrix is factorised once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from statrl_cli.approx.features import feature_matrix
from statrl_cli.approx.function import Outputs
from statrl_cli.approx.linear import checked_features
from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import FeatureMap, NonNegative, Number
from statrl_cli.core.registry import Choice, register
from statrl_cli.learning.context import Context, check_memory
from statrl_cli.offline.regression import Fit, Points, Refit, Regressor, RegressorFor, rows_by_group

MOST_DENSE = 600  # beyond so many sparse features, the Gram matrix stays sparse
RANK_CUTOFF = 1e-13
SPARSE_JITTER = 1e-10  # lets a sparse factorisation through where features are dependent


def _inverse_of(gram: Any) -> Callable[[Array], Array]:
    """Solves with a Gram matrix of unit diagonal. Of many solutions it takes the shortest."""
    if sparse.issparse(gram) and gram.shape[0] > MOST_DENSE:
        from scipy.sparse.linalg import splu

        nudged = sparse.csc_array(gram + SPARSE_JITTER * sparse.eye_array(gram.shape[0]))
        symmetric = {"SymmetricMode": True}
        return splu(nudged, "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options=symmetric).solve
    eigenvalues, vectors = np.linalg.eigh(gram.toarray() if sparse.issparse(gram) else gram)
    kept = eigenvalues > RANK_CUTOFF * eigenvalues.max(initial=0.0)
    root = vectors[:, kept] / np.sqrt(eigenvalues[kept])
    return lambda moments: root @ (moments @ root)


def least_squares(matrix: Any, weight: Array, ridge: float) -> Callable[[Array], Array]:
    """The function from targets y to w = (X' D X + ridge I)^+ X' D y, where D holds the weights."""
    size = matrix.shape[1]
    if sparse.issparse(matrix):
        weighted = sparse.csr_array(matrix.multiply(weight[:, None])).T
        gram = sparse.csr_array(weighted @ matrix + ridge * sparse.eye_array(size))
    else:
        check_memory("least squares on these features", 4.0 * size * size)
        weighted = matrix.T * weight
        gram = weighted @ matrix + ridge * np.eye(size)
    if not np.isfinite(gram.diagonal()).all():
        raise InputError("the features are too large to fit; scale them down")
    used = np.flatnonzero(gram.diagonal() > 0)
    scale = gram.diagonal()[used] ** -0.5  # so that no feature's units decide whether it counts
    solve = _inverse_of(gram[used][:, used] * scale[:, None] * scale)

    def solution(targets: Array) -> Array:
        weights = np.zeros(size)
        weights[used] = scale * solve(scale * (weighted @ targets)[used])
        return weights

    return solution


class LinearRegressor(Regressor):
    exact = True

    def __init__(
        self, context: Context, outputs: Outputs, features: Choice, ridge: float, initial: float | list[float]
    ) -> None:
        self.features = checked_features(context, outputs, features)
        self.like, self.width, self.ridge = context.problem.state_like, outputs.count, ridge
        self.cost = float(self.features.active)
        self.blocks = 1 if self.features.stride else self.width  # f(s, a) shares one block of weights
        size = self.features.size * self.blocks
        check_memory("the weights", 4 * size)
        if isinstance(initial, list) and len(initial) != size:
            raise InputError(f"needs a list of {size} weights, not {len(initial)}", ("initial",))
        self.initial = np.full(size, initial, float).reshape(-1, self.blocks)

    def _matrix(self, states: Array, actions: Array) -> Any:
        given = actions if self.features.stride else None
        matrix = feature_matrix(self.features, self.like, states, given, self.width)
        return matrix.toarray() if 4 * self.features.active > self.features.size else matrix

    def encode(self, states: Array) -> list[Any]:
        return [
            self._matrix(states, np.full(len(states), action)) for action in range(self.width // self.blocks)
        ]

    def _fit(self, weights: Array) -> Fit:
        def predict(matrices: list[Any]) -> Array:
            # Each action's column is kept in one piece, which makes the maximum over actions fast
            return np.concatenate([np.ascontiguousarray((matrix @ weights).T) for matrix in matrices]).T

        return Fit(predict, weights.ravel())

    def first_guess(self, states: Array) -> Array:
        if not self.initial.any():
            return super().first_guess(states)
        return self._fit(self.initial).predict(self.encode(states))

    def prepare(self, points: Points, rng: np.random.Generator) -> Refit:
        matrix = self._matrix(points.state, points.action)
        groups = rows_by_group(points.action % self.blocks, self.blocks)
        solvers = [least_squares(matrix[rows], points.weight[rows], self.ridge) for rows in groups]
        return lambda targets: self._fit(
            np.array([solve(targets[rows]) for solve, rows in zip(solvers, groups)]).T
        )


@register("regressor")
def linear(
    context: Context,
    features: FeatureMap = "default",
    ridge: NonNegative = 0.0,
    initial: Number | list[Number] = 0.0,
) -> RegressorFor:
    """A weighted sum of features, by least squares.

        w = argmin sum_i (w . x(s_i, a_i) - y_i)^2 + ridge |w|^2

    Parameters:
        ridge: the penalty on the weights' size
        initial: every weight before the first round, or a list of them all
    """
    return lambda outputs: LinearRegressor(context, outputs, features, ridge, initial)
