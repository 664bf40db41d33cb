"""What the data says nothing about, and values that do not pretend otherwise."""

import functools
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Doc
from statrl_cli.learning.choosing import best_actions, evenly
from statrl_cli.learning.context import Context
from statrl_cli.offline.sample import Sample
from statrl_cli.offline.time_models import split_time
from statrl_cli.policies.batched import allowed_at

RARE = 5  # a pair with fewer rows is reported

UnseenActions = Annotated[
    Literal["avoid", "allow"],
    Doc("whether values may rest on an action that the data never takes in that state, as the lecture's do"),
]
Bound = Literal["worst", "best"]
ValuesOf = Callable[[Array], Array]  # from the outputs of a fit at some states to those states' values


class Coverage:
    """How often the sample has each pair. Where states are not listed, it can only count each action.

    With `across_time`, a pair that was seen at one step of a horizon counts as seen at all.
    """

    def __init__(self, context: Context, sample: Sample, by_action: bool, across_time: bool) -> None:
        self.context, self.problem, self.sample = context, context.problem, sample
        self.by_action, self.across_time = by_action, across_time

    def _row(self, states: Array) -> Array:
        if not self.problem.listed:
            return np.zeros(len(states), np.int64)
        return split_time(self.problem, states)[0] if self.across_time else states

    @functools.cached_property
    def _counts(self) -> Array:
        points, width = self.sample.points, self.sample.layout.width
        size = width * (self.problem.state_count if self.problem.listed else 1)
        return np.bincount(self._row(points.state) * width + points.action, points.weight, size).reshape(
            -1, width
        )

    def counts(self, states: Array) -> Array:
        return self._counts[self._row(states)]

    def allowed(self, states: Array) -> Array:
        if self.by_action:
            return allowed_at(self.problem, states)
        return self.problem.live[states, None] if self.problem.listed else np.ones((len(states), 1), bool)

    def usable(self, states: Array, avoid: bool) -> Array:
        """The actions that a greedy choice may take."""
        return self.allowed(states) & (self.counts(states) > 0) if avoid else self.allowed(states)

    def unseen(self, states: Array) -> Array:
        return self.allowed(states) & (self.counts(states) == 0)

    def frequencies(self, states: Array) -> Array:
        """The policy that made the data, by how often it took each action; uniform where it took none."""
        counts = self.counts(states)
        totals = counts.sum(axis=1, keepdims=True)
        return np.where(totals > 0, counts / np.where(totals > 0, totals, 1), evenly(self.allowed(states)))

    def bound(self, states: Array, which: Bound) -> Array:
        """The worst or the best return that the logged rewards allow, in one step or in all that remain."""
        gamma, rewards = self.context.gamma, self.sample.layout.moves.reward
        steps = np.full(len(states), np.inf if gamma < 1 else float(self.context.max_steps))
        if self.problem.horizon:
            steps = self.problem.horizon - split_time(self.problem, states)[1]
        length = steps if gamma == 1 else (1 - gamma**steps) / (1 - gamma)
        reward, extreme = (rewards.min(), np.minimum) if which == "worst" else (rewards.max(), np.maximum)
        return extreme(reward, reward * length)

    def best_value(self, states: Array, avoid: bool) -> ValuesOf:
        """max_a Q(s, a) over the usable actions; the worst where a state has actions but none is usable."""
        usable = self.usable(states, avoid)
        if usable.all():
            return lambda q: q.max(axis=1)
        otherwise = np.where(self.allowed(states).any(axis=1), self.bound(states, "worst"), 0.0)
        floor, usable = np.where(usable.any(axis=1), -np.inf, otherwise), np.asfortranarray(usable)
        return lambda q: np.maximum(np.where(usable, q, -np.inf).max(axis=1), floor)

    def greedy(self, states: Array, q: Array, avoid: bool) -> Array:
        """Chances spread over the best usable actions; all 0 where there is none."""
        return evenly(best_actions(np.where(self.usable(states, avoid), q, -np.inf)))

    def mean_value(self, states: Array, chances: Array, unseen_as: Bound | None) -> ValuesOf:
        """sum_a pi(a | s) Q(s, a), with an unseen pair worth a bound, or else whatever the fit says."""
        unknown = np.zeros(len(states))
        if unseen_as is not None and (unseen := self.unseen(states)).any():
            unknown, chances = (
                (chances * unseen).sum(axis=1) * self.bound(states, unseen_as),
                chances * ~unseen,
            )
        chances = np.asfortranarray(chances)
        return lambda q: (chances * q).sum(axis=1) + unknown

    def table(self) -> pd.DataFrame:
        """Each pair of each state that the data meets, with its rows and a word for them."""
        problem = self.problem
        states = self.sample.states if problem.listed else self.sample.states[:1]
        counts = self.counts(states)
        place, action = np.nonzero(self.allowed(states) if problem.listed else np.ones_like(counts))
        rows, never_left = counts[place, action], counts.sum(axis=1)[place] == 0
        columns = {"state": problem.state_labels[states[place]]} if problem.listed else {}
        if problem.listed and problem.horizon:
            columns["time"] = split_time(problem, states[place])[1]
        if self.by_action:
            columns["action"] = problem.action_labels[action]
        status = np.select([never_left, rows == 0, rows < RARE], ["never_left", "unseen", "rare"], "covered")
        return pd.DataFrame({**columns, "rows": rows.round().astype(np.int64), "status": status})

    def gaps(self) -> dict[str, float]:
        """The pairs unseen in the states that the data leaves, and the states that it never leaves."""
        states = self.sample.states if self.problem.listed else self.sample.states[:1]
        unseen, left = self.unseen(states), self.counts(states).any(axis=1)
        return {"unseen_pairs": unseen[left].sum(), "states_never_left": unseen[~left].any(axis=1).sum()}
