"""Runs of an online agent: the compiled loop, paused wherever something is to be looked at."""

import functools
from typing import Any

import numpy as np

from statrl_cli.approx.table import Table
from statrl_cli.approx.tabulate import rows_by_run
from statrl_cli.core.arrays import Array
from statrl_cli.core.errors import RunError
from statrl_cli.experience.rollout import Follower, Recording, following, new_tape
from statrl_cli.experience.transitions import Transitions
from statrl_cli.kernel import loop
from statrl_cli.kernel.arena import Arena, bytes_per_run
from statrl_cli.kernel.contract import OutOfRoom
from statrl_cli.kernel.driver import new_run, stepper
from statrl_cli.kernel.random import Stream, starting_states, unseeded
from statrl_cli.learning.context import FIRST_ROOM, MAX_RUN_BYTES
from statrl_cli.learning.estimate import Estimate
from statrl_cli.policies.epsilon_greedy import EpsilonGreedy
from statrl_cli.policies.schedules import Constant
from statrl_cli.runner import metrics
from statrl_cli.runner.chunk import Chunk, merged
from statrl_cli.runner.learners import functions_of, weighted_part
from statrl_cli.runner.observer import Observer, tally_ratio
from statrl_cli.runner.plan import Plan, build, runs_at_once


class OnlineRuns:
    def __init__(self, plan: Plan, room: int) -> None:
        assert plan.timeline is not None
        self.plan, self.timeline = plan, plan.timeline
        self.context, self.agent = context, agent = build(plan.configuration, room)
        if plan.after_building:
            plan.after_building(context, agent)
        problem, self.with_curves = (
            context.problem,
            bool(plan.tallied) and "curves" in plan.configuration.needs,
        )
        times = [self.timeline.score_start, *plan.looks]
        if self.with_curves:
            times += [*self.timeline.points.tolist(), *self.timeline.window_starts.tolist()]
        self.edges = np.array(sorted({*times} - {0}))
        self.run = new_run(
            context.env or context.simulator(context.env_rng),
            agent,
            (problem.state_like, problem.action_like),
            context.clock,
            context.alarm,
            self.edges,
            plan.unit == "steps",
            context.max_steps,
            problem.gamma if "discounted_return" in plan.tallied else None,
            len(problem.metrics),
        )
        self.test_rngs = {Stream.TEST_ENVIRONMENT: unseeded(), Stream.TEST_AGENT: unseeded()}
        self.test = self.replay = None
        if any(name.startswith(metrics.TEST) for name in plan.probed):
            self.test = self._frozen(plan.configuration.settings.test_episodes, plan.test_steps)
        if "trajectories" in plan.snapshots:
            steps = min(plan.configuration.record.steps, context.max_steps)
            self.replay = self._frozen(1, steps, new_tape(problem, steps))
        self.parts = (
            self.run,
            self.test,
            self.replay,
            context.rng,
            context.env_rng,
            *self.test_rngs.values(),
        )

    def _frozen(self, episodes: int, max_steps: int, tape: Any = None) -> loop.Run:
        """A run of the learned policy, which shares the learner's memory and changes nothing in it."""
        actor = getattr(self.agent, "actor", None)
        policy = EpsilonGreedy(self.agent.q, Constant(0.0)) if actor is None else actor.for_testing()
        env = self.context.simulator(self.test_rngs[Stream.TEST_ENVIRONMENT])
        follower = Follower(policy, self.test_rngs[Stream.TEST_AGENT])
        return following(
            self.context.problem, Recording(env, tape) if tape else env, follower, episodes, False, max_steps
        )

    def _seed(self, arena: Arena, runs: range, streams: dict[Stream, Any], *purpose: int) -> None:
        for stream, rng in streams.items():
            arena.stacked(rng.state)[:, 0] = starting_states(
                self.plan.configuration.settings.seed, runs, stream, *purpose
            )

    def compute(self, runs: range) -> Chunk:
        arena, observer = Arena(self.parts, len(runs)), Observer(self.plan, runs)
        self._seed(arena, runs, {Stream.ENVIRONMENT: self.context.env_rng, Stream.AGENT: self.context.rng})
        steppers = functools.cache(lambda name: stepper(arena, getattr(self, name)))
        raised = arena.stacked(self.context.alarm.raised)[:, 0]

        def play(name: str, time: int) -> Array:
            played = getattr(self, name)
            arena.stacked(played.clock)[...] = played.clock
            arena.stacked(played.tallies)[...] = 0
            self._seed(arena, runs, self.test_rngs, time)
            steppers(name)(1)
            return arena.stacked(played.tallies)[:, 0]

        def trajectories(time: int) -> dict[int, Transitions]:
            kept = range(runs.start, min(runs.stop, self.plan.configuration.record.runs))
            tape = self.replay.env.tape  # type: ignore[union-attr]
            if kept:
                arena.stacked(tape.position)[...] = 0
                play("replay", time)
            return {run: tape.transitions(arena, run - runs.start) for run in kept}

        for time in self.plan.looks:
            steppers("run")(int(np.searchsorted(self.edges, time, "right")))
            if hasattr(self.agent, "settle"):
                self.agent.settle(arena.stacked)
            test, moves = functools.partial(play, "test", time), functools.partial(trajectories, time)
            observer.look(time, self._estimate(arena), ~raised, test, moves)
        reached = np.minimum(arena.stacked(self.context.clock)["segment"][:, 0], len(self.edges) - 1)
        diverged_at = np.where(raised, self.edges[reached], np.inf)
        tallies = arena.stacked(self.run.tallies)
        self._keep_tallies(observer, tallies, diverged_at)
        return observer.finish(diverged_at, tallies[..., loop.CAPPED].sum(axis=1))

    def _estimate(self, arena: Arena) -> Estimate:
        problem = self.context.problem

        def rows(name: str, part: Any) -> Array:
            if isinstance(part, Table):
                found = arena.stacked(part.weights).reshape(arena.runs, problem.state_count, -1)
            else:
                found = rows_by_run(
                    arena,
                    part,
                    problem.state_like,
                    problem.probes,
                    1 if name == "values" else problem.action_count,
                )
            return found[..., 0] if name == "values" else found

        parts = {name: functools.partial(rows, name, part) for name, part in functions_of(self.agent).items()}
        return Estimate(**parts, weights=lambda: weighted_part(self.agent).listed_weights(arena.stacked))

    def _keep_tallies(self, observer: Observer, tallies: Array, diverged_at: Array) -> None:
        timeline, by_steps = self.timeline, self.plan.unit == "steps"

        def measured(column: int, starts: Array, ends: Array) -> Array:
            """The metric over each window of time."""
            first, stop = (np.searchsorted(self.edges, times, "right") for times in (starts, ends))
            if column == loop.EPISODES:
                return tallies[..., column].cumsum(axis=1)[:, stop - 1]
            sums = tallies
            if len(first) != len(self.edges):
                bounds = np.column_stack([first, stop]).ravel()
                sums = np.add.reduceat(tallies, bounds[:-1], axis=1)[:, ::2]
            return tally_ratio(sums, column, ends - starts if by_steps else sums[..., loop.STEPS])

        for name, column in self.plan.tallied.items():
            curves = None
            if self.with_curves:
                curves = measured(column, timeline.window_starts, timeline.points)
                if by_steps:  # a window in which no episode ended shows the last one that did
                    latest = np.maximum.accumulate(
                        np.where(np.isnan(curves), 0, np.arange(curves.shape[1])), axis=1
                    )
                    curves = np.take_along_axis(curves, latest, axis=1)
                curves[timeline.points >= diverged_at[:, None]] = np.nan
            scores = measured(column, np.array([timeline.score_start]), np.array([timeline.budget]))[:, 0]
            if curves is not None and by_steps:
                scores = np.where(np.isnan(scores), curves[:, -1], scores)
            observer.keep(name, curves, scores, np.isinf(diverged_at))


def compute_online(plan: Plan, runs: range) -> Chunk:
    """Runs are independent and seeded, so those that overflow a buffer can just be repeated with more room."""
    room, done, first = FIRST_ROOM, [], runs.start
    online = OnlineRuns(plan, room)
    while first < runs.stop:
        size = bytes_per_run(online.parts)
        if size > MAX_RUN_BYTES or room > 2**32:
            raise RunError(f"a run outgrew the limit of {MAX_RUN_BYTES // 2**30} GB")
        batch = range(first, min(first + runs_at_once(size // 2 + 1), runs.stop))
        try:
            done.append(online.compute(batch))
            first = batch.stop
        except OutOfRoom:
            room *= 4
            online = OnlineRuns(plan, room)
    return merged(done)
