"""The columns of a log, checked and turned into a problem's states and actions."""

import re
from typing import Any

import numpy as np
import pandas as pd

from statrl_cli.core.arrays import Array
from statrl_cli.envs.model import check_size
from statrl_cli.envs.problem import Problem
from statrl_cli.experience.transitions import Transitions
from statrl_cli.inputs.file import InputFile
from statrl_cli.inputs.header import Header, check_renames, find_header
from statrl_cli.inputs.labels import natural_order
from statrl_cli.inputs.sheet import Sheet

REQUIRED = ("state", "action", "reward")
OPTIONAL = ("next_state", "terminated", "episode", "truncated", "action_probability")
_COORDINATE = re.compile(r"(state|next_state|action)_\d+")
_ARRAY = re.compile(r"(array|tensor)?(\(.*\)|\[.*\])", re.DOTALL)
_FRACTION = re.compile(r"\.\d*[1-9]")


def _log_header(file: InputFile, renames: dict[str, str]) -> Header:
    check_renames(renames, [*REQUIRED, *OPTIONAL, *filter(_COORDINATE.fullmatch, renames)])
    header = find_header(file, REQUIRED, renames)
    for name in renames:
        header.find(name)
    return header


def _episode_order(episode: Array) -> tuple[Array | slice, Array]:
    """The rows, each episode's together and in the file's order, and which of those rows begin one."""
    order = (
        np.argsort(pd.factorize(episode)[0], kind="stable")
        if (episode[1:] < episode[:-1]).any()
        else slice(None)
    )
    grouped = episode[order]
    return order, np.append(True, grouped[1:] != grouped[:-1])


def _vector_columns(header: Header, stem: str, size: int | None) -> list[int]:
    """The positions of a vector's coordinates. One of a single coordinate may have the plain name."""
    found = list(header.numbered(stem).values()) or [header.position(stem)]
    if size is not None and len(found) != size:
        raise header.error(
            f"{stem} needs the columns {stem}_0 to {stem}_{size - 1}, but there are {len(found)}"
        )
    return found


class LogColumns:
    """`problem` is the one given, which must have no horizon, or else the one that the log implies.

    `moves` are in the file's order; `order` and `begins` arrange them in episodes, if there are any.
    `readings` say what stands in for the columns that the file lacks.
    """

    def __init__(self, file: InputFile, renames: dict[str, str], problem: Problem | None) -> None:
        header = _log_header(file, renames)
        self._at = at = {name: header.find(name) for name in OPTIONAL if name != "next_state"}
        listed = header.find("state") is not None if problem is None else problem.listed
        finite = problem is None or problem.actions is not None
        has_next = header.has("next_state") and not header.ruled_out("next_state")
        if listed:
            states, next_states = (
                [header.position("state")],
                [header.position("next_state")] if has_next else [],
            )
        else:
            states = _vector_columns(header, "state", len(problem.state_like) if problem else None)
            next_states = _vector_columns(header, "next_state", len(states)) if has_next else []
        if problem is None or finite:
            actions = [header.position("action")]
        else:
            actions = _vector_columns(header, "action", len(problem.action_like))
        reward = header.position("reward")

        def present(*names: str) -> list[int]:
            return [position for name in names if (position := at[name]) is not None]

        texts, numbers = list[int](), [reward, *present("action_probability")]
        keys = present("terminated", "truncated", "episode")
        (texts if listed else numbers).extend(states + next_states)
        (texts if finite else numbers).extend(actions)
        self._others = header.others(texts + numbers + keys)
        self.unused = [header.names[k] for k in self._others]
        complete = has_next and at["terminated"] is not None
        self.table = table = Sheet(header, texts, numbers, keys, [] if complete else self._others)

        ends, self.readings = table.terminated(), list[str]()
        self.ended = ends | table.flags(at["truncated"])
        self.action_probability = self._action_probability()
        action_labels = self._own_labels("action", actions) if problem is None else problem.action_labels
        aliases = problem.action_aliases if problem else ()
        action = table.indices(actions[0], action_labels, None, aliases) if finite else self._vectors(actions)
        if listed:
            labels = (
                self._own_labels("state", states + next_states) if problem is None else problem.state_labels
            )
        state = table.indices(states[0], labels) if listed else self._vectors(states)

        self.order: Array | slice = slice(None)
        self.begins: Array | None = None
        if (episode := at["episode"]) is not None:
            self.order, self.begins = _episode_order(table.keys(episode))
        self.leads_nowhere = np.zeros(len(table), bool)  # rows that do not end, yet have no next state
        if has_next and listed:
            next_state = table.indices(next_states[0], labels, ends)
            np.copyto(next_state, state, where=next_state < 0)
        elif has_next:
            next_state = self._vectors(next_states, ends)
            np.copyto(next_state, state, where=~np.isfinite(next_state))
        else:
            following = self._following_rows()
            self._check_no_next_state(state, following, labels if listed else None)
            if episode is None:
                ends = self.ended = self._one_step_each(ends)
            else:
                self.readings.append(
                    "There is no next_state column, so it is the state of the episode's next row."
                )
            next_state, self.leads_nowhere = state[following], ~ends & (following == np.arange(len(table)))
        if not (header.ruled_out("terminated") or at["terminated"] is not None or ends.any()):
            self.readings.append("There is no terminated column, so no episode ends.")
        time = np.zeros(len(table), np.int32)
        self.moves = Transitions(state, action, table.numbers(reward), next_state, ends, time)

        if problem is not None:
            self.problem = problem
            self._check_against(problem)
        elif listed:
            self.problem = self._listed_problem(labels, action_labels)
        else:
            self.problem = self._vector_problem([header.names[k] for k in states], action_labels)

    def _own_labels(self, what: str, positions: list[int]) -> list[str]:
        """Printed vectors of measurements would each become a label that no other row shares."""
        labels = self.table.labels(positions[0])
        if all(map(_ARRAY.fullmatch, labels)) and (vector := next(filter(_FRACTION.search, labels), None)):
            raise self.table.error(
                self.table.lookup(positions[0], [vector]).argmax(),
                f"{what} '{vector[:40]}' is a vector; give each coordinate a column ({what}_0, {what}_1, ...), "
                "or write labels without brackets",
            )
        return natural_order(self.table.labels(*positions))

    def _following_rows(self) -> Array:
        """Each row's next one in its episode, or itself if there is none."""
        following = np.arange(len(self.table))
        if self.begins is not None:
            rows = following[self.order].copy()
            goes_on = ~self.begins[1:] & ~self.ended[rows[:-1]]
            following[rows[:-1][goes_on]] = rows[1:][goes_on]
        return following

    def _check_no_next_state(self, state: Array, following: Array, labels: list[str] | Array | None) -> None:
        """An unused column could be it if it holds states: those of the next rows, where there are any."""
        header, goes_on = self.table.header, following != np.arange(len(following))
        for other in [] if header.ruled_out("next_state") else self._others:
            if labels is None:
                alike = not goes_on.any() and len(self._others) >= state.shape[1]
            else:
                found = self.table.lookup(other, labels)
                alike = (
                    (found == state[following])[goes_on].mean() > 0.5 if goes_on.any() else found.max() >= 0
                )
            if alike:
                raise header.could_be(other, "next_state", "it is something else")

    def _one_step_each(self, ends: Array) -> Array:
        """With neither next states nor episodes every row ends, unless some column could say otherwise."""
        table, header = self.table, self.table.header
        if self._at["terminated"] is not None and not ends.all():
            raise table.error(
                ends.argmin(), "this row does not end, so the log needs a next_state or episode column"
            )
        for other in [] if header.ruled_out("episode") else self._others:
            if 1 < len(table.labels(other)) < len(table):
                raise header.could_be(other, "episode", "each row is an episode")
        self.begins = np.ones(len(table), bool)
        self.readings.append(
            "There is no next_state or episode column, so each row is an episode of one step."
        )
        return np.ones(len(table), bool)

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
