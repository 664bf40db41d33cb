"""A user's own transitions, from a CSV file."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import InputError
from statrl_cli.core.wording import counted
from statrl_cli.envs.horizon import with_horizon
from statrl_cli.envs.problem import Problem
from statrl_cli.experience.transitions import Transitions
from statrl_cli.inputs.file import InputFile
from statrl_cli.offline.log_columns import LogColumns
from statrl_cli.offline.time_models import without_time


@dataclass(frozen=True)
class Log:
    """Transitions, read or simulated. Where `has_episodes` is false, every row's time is 0."""

    transitions: Transitions
    action_probability: Array | None = None
    has_episodes: bool = True
    fault: str | None = None  # why its returns cannot be summed
    notes: tuple[str, ...] = ()

    def need_returns(self, purpose: str) -> None:
        if self.fault:
            raise InputError(f"{self.fault}; {purpose} needs whole episodes")

    def first(self, episodes: int | None, steps: int | None) -> Self:
        """Its beginning, as much as a budget allows."""
        if episodes is None and steps is None:
            return self
        rows = slice(steps or int(self.transitions.episode.searchsorted(episodes or 0)))
        chances = None if self.action_probability is None else self.action_probability[rows]
        moves = self.transitions.take(rows)
        notes = self.notes + (f"Used the first {counted(len(moves), 'row')}.",) * (
            len(moves) < len(self.transitions)
        )
        return replace(self, transitions=moves, action_probability=chances, notes=notes)

    @functools.cached_property
    def states_left(self) -> Array:
        """The listed states in which it acts."""
        return np.flatnonzero(np.bincount(self.transitions.state))

    @property
    def cut_episodes(self) -> int:
        return int((self.transitions.last & ~self.transitions.terminated).sum())


def _times(begins: Array) -> Array:
    firsts, steps = np.flatnonzero(begins), np.ones(len(begins), np.int32)
    steps[firsts] = 1 - np.diff(firsts, prepend=-1)
    return np.cumsum(steps, out=steps)


def _first_break(read: LogColumns, moves: Transitions, order: Any, begins: Array) -> str | None:
    """Where an episode first fails to go on from its previous row."""
    ended, here, reached = read.ended[order][:-1], moves.state[1:], moves.next_state[:-1]
    moved = here != reached if here.ndim == 1 else ~np.isclose(here, reached, 1e-5, 1e-8).all(axis=1)
    broken = (ended | moved) & ~begins[1:]
    if not broken.any():
        return None
    k = int(broken.argmax())
    row = int(np.arange(len(begins))[order][k + 1])
    cause = "goes on after its end" if ended[k] else "is not in the state that its previous row led to"
    return f"{read.table.place(row)}: episode '{read.episode_label(row)}' {cause}"


def _within_horizon(log: Log, problem: Problem) -> Log:
    """Time joins the state, and nothing counts after the horizon."""
    assert problem.horizon
    log.need_returns("a horizon")
    kept = log.transitions.time < problem.horizon
    moves, notes = log.transitions.take(kept), log.notes
    if not kept.all():
        notes += (f"Left out {counted(int((~kept).sum()), 'row')} past the horizon of {problem.horizon}.",)
    last = moves.time == problem.horizon - 1
    if problem.listed:
        count = problem.places
        state, next_state = moves.state + count * moves.time, moves.next_state + count * (moves.time + ~last)
    else:
        state = np.column_stack([moves.state, moves.time])
        next_state = np.column_stack([moves.next_state, moves.time + 1])
    moves = replace(moves, state=state, next_state=next_state, terminated=moves.terminated | last)
    chances = None if log.action_probability is None else log.action_probability[kept]
    return replace(log, transitions=moves, action_probability=chances, notes=notes)


def _look_alikes(what: str, labels: Any) -> Iterator[str]:
    """A slip of the keyboard makes a new label, which no list of valid ones can catch."""
    seen: dict[str, str] = {}
    for label in labels:
        if (first := seen.setdefault(label.casefold().rstrip("."), label)) != label:
            yield f"The {what} '{first}' and '{label}' look alike, but are taken as different."
            return


def _in_episodes(read: LogColumns, horizon: int | None) -> Log:
    name, rows = read.table.header.file_name, counted(len(read.moves), "row")
    ignored = (f"Columns that were not used: {', '.join(read.unused[:30])}.",) if read.unused else ()
    order, begins, remarks = read.order, read.begins, (*read.readings, *ignored)
    if begins is None:
        notes = (f"Read {rows} from {name}, which has no episode column.", *remarks)
        return Log(read.moves, read.action_probability, False, f"{name} has no episode column", notes)
    moves = replace(read.moves.take(order), time=_times(begins))
    fault = _first_break(read, moves, order, begins)
    notes = (f"Read {rows} in {counted(int(begins.sum()), 'episode')} from {name}.", *remarks)
    if fault:
        notes += (f"{fault}. Rows are used one by one, but each episode's first is still taken as a start.",)
    chances = None if read.action_probability is None else read.action_probability[order]
    log, unknown = Log(moves, chances, True, fault, notes), read.leads_nowhere[order]
    cut = unknown & (moves.time < horizon - 1) if horizon else unknown
    return _without_cut_rows(log, cut, bool(moves.terminated.any()), name)


def _without_cut_rows(log: Log, cut: Array, ends: bool, name: str) -> Log:
    """Where such a row led is unknown, so it serves only as the next state of the row before."""
    if not cut.any():
        return log
    if cut.all():
        raise InputError(
            f"{name} has no next_state column, and no row ends or is followed by one of its episode"
        )
    if ends:
        raise InputError(
            f"{name} has no next_state column, and some of its episodes end while others were cut. Leaving out only "
            "the last rows of those that were cut would make ending look likelier than it is; add the column"
        )
    begins = np.diff(log.transitions.episode[~cut], prepend=-1) > 0
    note = f"Left out {counted(int(cut.sum()), 'last row')} of cut episodes, since no next state is known."
    return replace(
        log,
        transitions=replace(log.transitions.take(~cut), time=_times(begins)),
        action_probability=None if log.action_probability is None else log.action_probability[~cut],
        notes=(*log.notes, note),
    )


def load_log(
    file: InputFile, columns: dict[str, str], problem: Problem | None, gamma: float, horizon: int | None
) -> tuple[Problem, Log]:
    """The log in the problem's own states and actions. With no problem, the log's labels make one."""
    read = LogColumns(file, columns, problem and without_time(problem))
    log = _in_episodes(read, horizon if problem is None else problem.horizon)
    if problem is None:
        problem = replace(read.problem, gamma=gamma)
        alike = (*_look_alikes("states", problem.states or ()), *_look_alikes("actions", problem.actions))
        log = replace(log, notes=log.notes + alike)
        problem = with_horizon(problem, horizon) if horizon else problem
    return problem, _within_horizon(log, problem) if problem.horizon else log
