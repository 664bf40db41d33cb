"""A user's own finite problem, from a CSV file with a row for each outcome."""

import functools
from dataclasses import replace

import numpy as np

from statrl_cli.core.arrays import Array, shared
from statrl_cli.core.errors import InputError, under, unknown
from statrl_cli.core.parameters import Label, Probability
from statrl_cli.core.registry import register
from statrl_cli.envs.model import Model, check_size
from statrl_cli.envs.problem import Problem, finite_problem
from statrl_cli.inputs.chances import TOLERANCE, normalised
from statrl_cli.inputs.file import InputFile
from statrl_cli.inputs.header import find_header
from statrl_cli.inputs.sheet import Sheet

COLUMNS = ("state", "action", "next_state", "probability", "reward", "terminated")


class MdpFile:
    def __init__(self, file: InputFile) -> None:
        header = find_header(file, COLUMNS)
        at = {column: header.position(column) for column in COLUMNS}
        texts = [at[column] for column in ("state", "action", "next_state", "terminated")]
        self.table = table = Sheet(header, texts, [at["probability"], at["reward"]])
        self.states = states = table.labels(at["state"], at["next_state"])
        self.actions = actions = table.labels(at["action"])
        check_size(len(states) * len(actions), len(table))

        self.state = state = table.indices(at["state"], states)
        action, terminated = table.indices(at["action"], actions), table.flags(at["terminated"])
        next_state = table.indices(at["next_state"], states, unneeded=terminated)
        next_state = np.where(next_state < 0, state, next_state)

        def pair(row: int) -> str:
            return f"state '{states[state[row]]}' and action '{actions[action[row]]}'"

        written, reward = table.probabilities(at["probability"]), table.numbers(at["reward"])
        probability = normalised(table, np.arange(len(table)), state * len(actions) + action, written, pair)
        acting = state.max() + 1  # the states that have rows are listed first
        stranded = (next_state >= acting) & ~terminated & (probability > 0)
        if stranded.any():
            row = int(stranded.argmax())
            raise table.error(
                row,
                f"{pair(row)} lead to '{states[next_state[row]]}', which has no actions; "
                "give it rows of its own, or mark this row as terminated",
            )
        columns = (state, action, next_state, probability, reward, terminated)
        self.model = Model.from_columns((len(states), len(actions)), 0, *columns)

    def source_of(self, state: int) -> str:
        return self.table.place(int((self.state == state % len(self.states)).argmax()))

    def start_from(self, chances: dict[str, float]) -> Array:
        start, places = np.zeros(len(self.states)), {label: k for k, label in enumerate(self.states)}
        for label, chance in chances.items():
            if label not in places:
                raise InputError(f"{self.table.header.file_name}: {unknown('start state', label, places)}")
            if chance > 0 and not self.model.allowed[places[label]].any():
                raise InputError(f"the start state '{label}' has no actions in {self.table.header.file_name}")
            start[places[label]] = chance
        if abs(start.sum() - 1) > TOLERANCE:
            raise InputError(f"the chances of the start states sum to {start.sum():.6g}, not 1")
        return shared(start / start.sum())


_read = functools.lru_cache(maxsize=4)(MdpFile)


@register("env")
def mdp(file: InputFile, start: Label | dict[Label, Probability] | None = None) -> Problem:
    """Your own problem: a CSV file of state, action, next_state, probability, reward and terminated.

    Each row is one outcome, and a state has only the actions that are listed for it.

    Parameters:
        file: the CSV file
        start: the first state, or a mapping from states to their chances; by default that of the first row
    """
    with under("file"):
        read = _read(file)
    with under("start"):
        start = read.states[0] if start is None else start
        model = replace(read.model, start=read.start_from(start if isinstance(start, dict) else {start: 1.0}))
    return finite_problem(model, states=read.states, actions=read.actions, sources=read.source_of)
