"""The best that a linear function can do, and what semi-gradient TD makes of it instead."""

from typing import Any

import numpy as np
from scipy import sparse

from statrl_cli.approx.features import Features, feature_matrix
from statrl_cli.core.arrays import Array
from statrl_cli.exact.backup import chain_of, transitions_of
from statrl_cli.exact.truth import Truth
from statrl_cli.learning.context import check_memory


class LinearProblem:
    """Evaluating `target` with these features, of states or of pairs, weighted by the visits of `behaviour`."""

    def __init__(
        self, truth: Truth, features: Features, target: Array, behaviour: Array, by_action: bool
    ) -> None:
        model, weight = truth.model, truth.visits(behaviour)
        states, actions = np.arange(model.states), None
        if by_action:
            states, actions = np.divmod(np.arange(model.states * model.actions), model.actions)
            weight = (weight[:, None] * behaviour).ravel()
            choosing = sparse.csr_array((target.ravel(), (states, np.arange(len(states)))))
            moves, reward = transitions_of(model) @ choosing, model.mean_reward.ravel()
        else:
            moves, reward = chain_of(model, target)
        self.features: Any = feature_matrix(features, 0, states, actions, model.actions)
        check_memory("the exact solution for these features", 4 * self.features.shape[1] ** 2)
        self._weighted = self.features.T @ sparse.diags_array(weight)
        self._exact = lambda: (
            np.where(model.allowed, truth.action_values(target), 0).ravel()
            if by_action
            else truth.values(target)
        )
        self.a = (self._weighted @ (self.features - truth.gamma * (moves @ self.features))).toarray()
        self.b = self._weighted @ reward

    def td_fixed_point(self) -> Array:
        """The w for which A w = b, with A = E[x (x - gamma x')^T] and b = E[r x]."""
        return np.linalg.lstsq(self.a, self.b)[0]

    def projection(self) -> Array:
        """The w with the least squared error, weighted by visits."""
        return np.linalg.lstsq((self._weighted @ self.features).toarray(), self._weighted @ self._exact())[0]
