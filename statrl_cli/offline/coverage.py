"""What the data says nothing about."""

import functools

import numpy as np
import pandas as pd
from scipy import sparse

from statrl_cli.core.arrays import Array
from statrl_cli.learning.choosing import restricted
from statrl_cli.offline.fitting import Fitting, Gaps
from statrl_cli.offline.pairs import Pairs
from statrl_cli.offline.regression import Points
from statrl_cli.offline.time_models import split_time
from statrl_cli.policies.batched import Policy, allowed_at

RARE = 5  # a pair with fewer rows is reported


class Coverage:
    """How often the data has each pair. Where states are not listed, it can only count each action."""

    def __init__(self, fitting: Fitting, points: Points, states: Array, rewards: Array) -> None:
        self.fitting, self.problem, self.width = fitting, fitting.context.problem, fitting.regressor.width
        self._points, self._rewards = points, rewards
        self._met = states if self.problem.listed else states[:1]

    def _row(self, states: Array) -> Array:
        if not self.problem.listed:
            return np.zeros(len(states), np.int64)
        across_time = self.fitting.regressor.generalises and self.fitting.regressor.shares_time
        return split_time(self.problem, states)[0] if across_time else states

    @functools.cached_property
    def _counts(self) -> Array | sparse.csr_array:
        points, rows = self._points, self.problem.state_count if self.problem.listed else 1
        row = self._row(points.state).astype(np.int64)
        if self.problem.wide:
            return sparse.csr_array((points.weight, (row, points.action)), (rows, self.width))
        return np.bincount(row * self.width + points.action, points.weight, rows * self.width).reshape(
            rows, -1
        )

    def counts(self, states: Array) -> Array:
        counts = self._counts[self._row(states)]
        return counts if isinstance(counts, np.ndarray) else counts.toarray()

    def allowed(self, states: Array) -> Array:
        return allowed_at(self.problem, states) if self.fitting.by_action else self.live(states)[:, None]

    def live(self, states: Array) -> Array:
        """Whether each state has an action."""
        if self.problem.listed:
            return self.problem.live[states]
        uneven = self.fitting.by_action and self.problem.uneven
        return np.asarray(self.allowed(states).any(axis=1)) if uneven else np.ones(len(states), bool)

    def pairs(self, states: Array, logged_only: bool) -> Pairs:
        if logged_only and self.problem.wide:
            action, place = sparse.csc_array(self._counts[self._row(states)]).T.nonzero()
        else:
            allowed = self.allowed(states)
            action, place = np.nonzero((allowed & (self.counts(states) > 0) if logged_only else allowed).T)
        return Pairs(states, place, action.astype(np.int64, copy=False), self.width)

    def frequencies(self, states: Array) -> Array:
        """The policy that made the data, by how often it took each action; uniform where it took none."""
        return restricted(self.counts(states), self.allowed(states))

    def within(self, policy: Policy) -> Policy:
        """The policy with its chances moved to the actions that the data has, in states where it has any."""

        def chances(states: Array) -> Array:
            logged, given = self.allowed(states) & (self.counts(states) > 0), np.array(policy(states))
            strays = logged.any(axis=1) & ((given > 0) & ~logged).any(axis=1)
            given[strays] = restricted(given[strays], logged[strays])
            return given

        return chances

    def bound(self, states: Array, which: Gaps) -> Array:
        """The worst or the best return that the logged rewards allow, in one step or in all that remain."""
        gamma, rewards = self.fitting.context.gamma, self._rewards
        steps = np.full(len(states), np.inf if gamma < 1 else float(self.fitting.context.max_steps))
        if self.problem.horizon:
            steps = self.problem.horizon - split_time(self.problem, states)[1]
        length = steps if gamma == 1 else (1 - gamma**steps) / (1 - gamma)
        reward, extreme = (rewards.max(), np.maximum) if which == "best" else (rewards.min(), np.minimum)
        return extreme(reward, reward * length)

    def table(self) -> pd.DataFrame:
        """Each pair of each state that the data meets, with its rows and a word for them.

        Of a wide problem it lists the logged pairs, and each state that is never left with no action.
        """
        problem, states = self.problem, self._met
        if problem.wide:
            logged = sparse.coo_array(self._counts[self._row(states)])
            stranded = np.flatnonzero(self.never_left(states))
            place, rows = np.append(logged.row, stranded), np.append(logged.data, np.zeros(len(stranded)))
            action = np.append(logged.col, np.full(len(stranded), -1))
        else:
            counts = self.counts(states)
            place, action = np.nonzero(self.allowed(states) if problem.listed else np.ones_like(counts))
            rows = counts[place, action]
        columns = problem.state_columns(states[place]) if problem.listed else {}
        if self.fitting.by_action:
            columns["action"] = np.append(problem.action_labels, "")[action]
        kinds = [self.never_left(states)[place], rows == 0, rows < RARE]
        status = np.select(kinds, ["never_left", "unseen", "rare"], "covered")
        return pd.DataFrame({**columns, "rows": rows.round().astype(np.int64), "status": status})

    def never_left(self, states: Array) -> Array:
        return self.live(states) & (self._counts.sum(axis=1) == 0)[self._row(states)]

    def gaps(self) -> dict[str, float]:
        """The pairs unseen in the states that the data leaves, and the states that it never leaves."""
        stranded = self.never_left(self._met)
        left = self._met[~stranded & self.live(self._met)]
        possible = len(left) * self.width if self.problem.wide else self.allowed(left).sum()
        return {"unseen_pairs": possible - len(self.pairs(left, True)), "states_never_left": stranded.sum()}
