"""The memory of the learners that wait for an episode's end."""

from typing import Annotated, Literal

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.registry import Doc
from statrl_cli.kernel.contract import OutOfRoom
from statrl_cli.kernel.part import Part
from statrl_cli.kernel.store import Action, State, Store, store_for
from statrl_cli.learning.context import Context, check_memory

Visits = Annotated[Literal["first", "every"], Doc("which of an episode's visits to a state count")]


class Episode(Part):
    states: Store
    actions: Store
    returns: Array  # rewards, until `close` turns them into returns
    length: Array

    def add(self, state: State, action: Action, reward: float) -> None:
        t = self.length[0]
        if t == len(self.returns):
            raise OutOfRoom
        self.states.put(t, state)
        self.actions.put(t, action)
        self.returns[t], self.length[0] = reward, t + 1

    def close(self, gamma: float) -> int:
        """Work out each step's return, and give the episode's length. The next `add` begins a new one."""
        length, self.length[0] = self.length[0], 0
        for t in range(length - 2, -1, -1):
            self.returns[t] += gamma * self.returns[t + 1]
        return length

    def at(self, t: int) -> tuple[State, Action, float]:
        """S_t, A_t and G_t."""
        return self.states.get(t), self.actions.get(t), self.returns[t]


def new_episode(context: Context) -> Episode:
    context.need_ends("this agent learns at the end of an episode")
    problem, steps = context.problem, min(context.room, context.max_steps)
    check_memory("an episode", steps * (2 + np.size(problem.state_like)))
    stores = (store_for(like, steps) for like in (problem.state_like, problem.action_like))
    return Episode(*stores, np.zeros(steps), np.zeros(1, np.int64))  # type: ignore[call-arg]


class VisitRule(Part):
    """Which visits count; as it stands, every one."""

    def counts(self, state: State, action: int) -> bool:
        return True

    def counts_in(self, state: State) -> bool:
        return self.counts(state, 0)


class FirstVisit(VisitRule):
    last_seen: Array
    clock: Array

    def counts(self, state: int, action: int) -> bool:
        episode = self.clock[0].episodes + 1
        first = self.last_seen[state, action] != episode
        self.last_seen[state, action] = episode
        return first


def visit_rule(context: Context, visits: str, width: int = 1) -> VisitRule:
    """States that cannot be listed are taken never to recur within an episode."""
    if visits == "every" or not context.problem.listed:
        return VisitRule()
    return FirstVisit(np.zeros((context.problem.state_count, width), np.int64), context.clock)
