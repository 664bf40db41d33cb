"""The columns of a log, checked and turned into a problem's states and actions."""

import re
from typing import Any

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import unknown
from statrl_cli.envs.model import check_size
from statrl_cli.envs.problem import Problem
from statrl_cli.experience.transitions import Transitions
from statrl_cli.inputs.file import InputFile
from statrl_cli.inputs.header import Header, find_header
from statrl_cli.inputs.sheet import Sheet, natural_order

REQUIRED = ("state", "action", "reward", "next_state", "terminated")
OPTIONAL = ("episode", "truncated", "action_probability")


def _log_header(file: InputFile, renames: dict[str, str]) -> Header:
    for name in renames:
        if name not in REQUIRED + OPTIONAL and not re.fullmatch(r"(state|next_state|action)_\d+", name):
            error = unknown("column", name, REQUIRED + OPTIONAL, ("columns", name))
            error.args = (f"{error} (write each as `our name: your name`)",)
            raise error
    header = find_header(file, REQUIRED, renames)
    for name in renames.keys() - REQUIRED:
        header.position(name)
    return header


def _vector_columns(header: Header, stem: str, size: int | None) -> list[int]:
    """The positions of a vector's coordinates. One of a single coordinate may have the plain name."""
    found = list(header.numbered(stem).values()) or [header.position(stem)]
    if size is not None and len(found) != size:
        raise header.error(
            f"{stem} needs the columns {stem}_0 to {stem}_{size - 1}, but there are {len(found)}"
        )
    return found


class LogColumns:
    """`problem` is the one given, which must have no horizon, or else the one that the log implies."""

    def __init__(self, file: InputFile, renames: dict[str, str], problem: Problem | None) -> None:
        header = _log_header(file, renames)
        self._at = at = {name: header.find(name) for name in OPTIONAL}
        listed = header.find("state") is not None if problem is None else problem.listed
        finite = problem is None or problem.actions is not None
        if listed:
            states, next_states = [header.position("state")], [header.position("next_state")]
        else:
            states = _vector_columns(header, "state", len(problem.state_like) if problem else None)
            next_states = _vector_columns(header, "next_state", len(states))
        if problem is None or finite:
            actions = [header.position("action")]
        else:
            actions = _vector_columns(header, "action", len(problem.action_like))
        reward, terminated = header.position("reward"), header.position("terminated")

        def present(name: str) -> list[Any]:
            return [] if at[name] is None else [at[name]]

        texts, numbers = [terminated, *present("truncated")], [reward, *present("action_probability")]
        (texts if listed else numbers).extend(states + next_states)
        (texts if finite else numbers).extend(actions)
        self.table = table = Sheet(header, texts, numbers, present("episode"))
        used = texts + numbers + present("episode")
        self.unused = [name for k, name in enumerate(header.names) if name and k not in used]

        ends = table.flags(terminated)
        self.ended = ends if at["truncated"] is None else ends | table.flags(at["truncated"])
        self.episode = None if at["episode"] is None else table.keys(at["episode"])
        self.action_probability = self._action_probability()
        action_labels = natural_order(table.labels(actions[0])) if problem is None else problem.action_labels
        action = table.indices(actions[0], action_labels) if finite else self._vectors(actions)
        if listed:
            labels = (
                natural_order(table.labels(*states, *next_states))
                if problem is None
                else problem.state_labels
            )
            state, next_state = table.indices(states[0], labels), table.indices(next_states[0], labels, ends)
            np.copyto(next_state, state, where=next_state < 0)
        else:
            state, next_state = self._vectors(states), self._vectors(next_states, ends)
            np.copyto(next_state, state, where=~np.isfinite(next_state))
        time = np.zeros(len(table), np.int32)
        self.moves = Transitions(state, action, table.numbers(reward), next_state, ends, time)

        if problem is not None:
            self.problem = problem
            self._check_against(problem)
        elif listed:
            self.problem = self._listed_problem(labels, action_labels)
        else:
            self.problem = self._vector_problem([header.names[k] for k in states], action_labels)

    def episode_label(self, row: int) -> str:
        assert self._at["episode"] is not None
        return self.table.cell(row, self._at["episode"])

    def _action_probability(self) -> Array | None:
        if (position := self._at["action_probability"]) is None:
            return None
        chances = self.table.probabilities(position)
        if not chances.all():
            raise self.table.error(chances.argmin(), "action_probability is 0, yet the action was taken")
        return chances

    def _vectors(self, positions: list[int], unneeded: Array | None = None) -> Array:
        return np.column_stack([self.table.numbers(position, unneeded) for position in positions])

    def _check_against(self, problem: Problem) -> None:
        moves = self.moves
        if problem.listed and problem.allowed is not None:
            lacking = ~problem.allowed[moves.state, moves.action]
            if lacking.any():
                row = lacking.argmax()
                state, action = (
                    problem.state_labels[moves.state[row]],
                    problem.action_labels[moves.action[row]],
                )
                raise self.table.error(row, f"in the env, state '{state}' has no action '{action}'")
        elif not problem.listed and isinstance(problem.state_like[0], int | np.integer):
            # Such states index the simulator's own tables, which check no bounds
            raise self.table.header.error("a log cannot be matched to this env's states; leave the env out")

    def _listed_problem(self, states: Any, actions: Any) -> Problem:
        """Any action may be possible in any state, except in those where episodes only ever end."""
        moves, live = self.moves, np.zeros(len(states), bool)
        live[moves.state] = True
        if not live.all():
            live[moves.next_state[~moves.terminated]] = True
        allowed = np.broadcast_to(live[:, None], (len(states), len(actions)))
        return Problem(simulator=None, states=states, actions=actions, allowed=allowed)

    def _vector_problem(self, names: list[str], actions: Any) -> Problem:
        check_size(len(self.moves) * len(actions), 0)
        met = [self.moves.state, self.moves.next_state[~self.moves.terminated]]
        low = np.min([states.min(axis=0, initial=np.inf) for states in met], axis=0)
        high = np.max([states.max(axis=0, initial=-np.inf) for states in met], axis=0)
        return Problem(
            simulator=None,
            state_like=(0.0,) * len(names),
            actions=actions,
            coordinate_names=tuple(names),
            bounds=np.array([low, high]),
        )
