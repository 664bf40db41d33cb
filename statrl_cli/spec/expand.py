"""From agents, regimes and axes to configurations."""

import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from statrl_cli.core.errors import InputError, KeyPath, under, unknown
from statrl_cli.core.parameters import as_number
from statrl_cli.core.registry import Choice, Slot, components
from statrl_cli.spec.choices import assigned, parameter_paths, resolve, written_out
from statrl_cli.spec.configuration import Configuration, ProblemChoice, written_at
from statrl_cli.spec.models import TIME_COLUMNS, Experiment, Settings, Span
from statrl_cli.spec.validation import validated

MAX_CONFIGURATIONS = 100_000
AGENT, ENV = Slot("agent"), Slot("env")

# An axis with one of these names gets the column agent.NAME.
_TABLE_COLUMNS = {
    "agent",
    "regime",
    "metric",
    "mean",
    "sd",
    "run",
    "value",
    "state",
    "action",
    "time",
    "weight",
}
_TABLE_COLUMNS |= {
    "reference",
    "probability",
    "reward",
    "exact",
    "move",
    "row",
    "column",
    *TIME_COLUMNS.values(),
}


class Setting(NamedTuple):
    value: Any
    path: KeyPath
    force: bool = False  # it overrides what the agent sets itself


def column_of(axis: str) -> str:
    return f"agent.{axis}" if axis in _TABLE_COLUMNS else axis


def _typed(label: str, given: Any) -> Any:
    """A label that is an agent's name serves as its type too."""
    if label in components["agent"] and isinstance(given, dict | None):
        return {"type": label, **(given or {})}
    return given


def labelled(agents: Any) -> dict[str, tuple[Any, KeyPath]]:
    """Each agent by its label, with its place in the spec."""
    if isinstance(agents, dict) and agents:
        return {str(label): (_typed(label, given), ("agents", label)) for label, given in agents.items()}
    found: dict[str, tuple[Any, KeyPath]] = {}
    for position, given in enumerate(agents if isinstance(agents, list) else [agents]):
        with under("agents", position):
            label = written_out(AGENT, given)[0].name
            if label in found:
                raise InputError(f"'{label}' is listed twice; give each a label, as in LABEL: {label}")
        found[label] = given, ("agents", position)
    if not found:
        raise InputError("needs at least one agent", ("agents",))
    return found


def axis_values(given: Any) -> list[Any]:
    if isinstance(given, dict) and "type" not in given:
        return validated(Span, given).values()
    values = given if isinstance(given, list) else [given]
    if not values:
        raise InputError("an axis needs at least one value")
    return values


def key_entry(value: Any) -> Any:
    """An axis value as the tables show it."""
    try:
        return as_number(value)
    except ValueError:
        return value if isinstance(value, str) else json.dumps(value, default=str).replace('"', "")


def _axes(sweep: Any, path: KeyPath, force: bool) -> dict[str, list[Setting]]:
    axes = {}
    with under(*path):
        for name, given in validated(Experiment.model_fields["sweep"].annotation, sweep).items():
            with under(name):
                if name == "runs":
                    raise InputError("runs cannot be an axis; use regimes")
                axes[name] = [
                    Setting(value, (*path, name, k), force) for k, value in enumerate(axis_values(given))
                ]
    return axes


@dataclass
class _Draft:
    """A configuration's parts as written, while settings are laid over them."""

    top: dict[str, Any]
    env: Any
    agent: dict[str, Any]
    origins: dict[KeyPath, KeyPath]
    own_top: frozenset[str] = frozenset()

    def take(self, name: str, setting: Setting) -> bool:
        path = tuple(name.removeprefix("agent.").split("."))
        if name in Settings.model_fields:
            same = set(TIME_COLUMNS) if name in TIME_COLUMNS else {name}
            if same & self.own_top and not setting.force:
                return False
            self.top = {
                **{key: value for key, value in self.top.items() if key not in same},
                name: setting.value,
            }
        elif name == "env":
            self.env = setting.value
        elif path[0] == "env":
            changed = None if self.env is None else assigned(ENV, self.env, path[1:], setting.value, True)
            if changed is None:
                return False
            self.env = changed
        else:
            with under("agent"):
                changed = assigned(AGENT, self.agent, path, setting.value, setting.force)
            if changed is None:
                return False
            self.agent, path = changed, ("agent", *path)
        self.origins = {**self.origins, path: setting.path}
        return True


class Expander:
    def __init__(self, written: dict[str, Any], experiment: Experiment, files: dict[str, Any]) -> None:
        self.experiment, self.files = experiment, files
        self.top = {key: value for key, value in written.items() if key in Settings.model_fields}
        self.axes = _axes(experiment.sweep, ("sweep",), force=False)
        self.params = {name: Setting(value, ("params", name)) for name, value in experiment.params.items()}
        self.regimes: dict[str | None, dict[str, Setting]] = {
            regime: {name: Setting(value, ("regimes", regime, name)) for name, value in given.items()}
            for regime, given in experiment.regimes.items()
        } or {None: {}}
        self.agents = {label: self._agent(*placed) for label, placed in labelled(experiment.agents).items()}
        own_axes = [name for _, axes in self.agents.values() for name in axes]
        self.axis_names = list(dict.fromkeys([*self.axes, *own_axes]))
        self.keys = ["agent", *["regime"] * bool(experiment.regimes), *map(column_of, self.axis_names)]
        self._taken: set[KeyPath] = set()
        self._resolved: dict[tuple[str, str], Any] = {}

    def _agent(self, given: Any, path: KeyPath) -> tuple[_Draft, dict[str, list[Setting]]]:
        with under(*path):
            component, mapping = written_out(AGENT, given)
        axes = _axes(mapping.pop("sweep", {}), (*path, "sweep"), force=True)
        own = {
            key: mapping.pop(key)
            for key in Settings.model_fields.keys() & mapping - component.parameters.keys()
        }
        draft = _Draft(self.top, self.experiment.env, mapping, {("agent",): path})
        for name, value in own.items():
            draft.take(name, Setting(value, (*path, name)))
        return replace(draft, own_top=frozenset(own)), axes

    def configurations(
        self, needs: frozenset[str], metrics: tuple[str, ...], one_point: bool
    ) -> list[Configuration]:
        sizes = [math.prod(map(len, {**self.axes, **own}.values())) for _, own in self.agents.values()]
        if sum(sizes) * len(self.regimes) > MAX_CONFIGURATIONS:
            count = sum(sizes) * len(self.regimes)
            raise InputError(
                f"makes {count:,} configurations; the limit is {MAX_CONFIGURATIONS:,}", ("sweep",)
            )
        found = self._expand(needs, metrics, one_point)
        pinned = [name for name in self.axes if ("sweep", name) not in self._taken]
        if pinned:  # an axis that every agent sets for itself can only be meant to override them
            self.axes |= {name: [value._replace(force=True) for value in self.axes[name]] for name in pinned}
            found = self._expand(needs, metrics, one_point)
        self._check_all_taken()
        return found

    def _expand(
        self, needs: frozenset[str], metrics: tuple[str, ...], one_point: bool
    ) -> list[Configuration]:
        found: dict[tuple[Any, ...], Configuration] = {}
        for label, (base, own_axes) in self.agents.items():
            for regime, point in self._points({**self.axes, **own_axes}, one_point):
                draft, keys = replace(base), dict.fromkeys(self.keys) | {"agent": label}
                keys |= {} if regime is None else {"regime": regime}
                try:
                    self._lay(draft, {**self.params, **self.regimes[regime], **point}, point, keys)
                    if tuple(keys.values()) not in found:
                        found[tuple(keys.values())] = self._finished(draft, keys, needs, metrics)
                except InputError as error:
                    error.path = written_at(draft.origins, error.path)
                    raise
        return list(found.values())

    def _points(
        self, axes: dict[str, list[Setting]], one_point: bool
    ) -> Iterator[tuple[str | None, dict[str, Setting]]]:
        if one_point:
            first = {name: values[0] for name, values in axes.items()}
            usual = {
                name: first[name]._replace(value=self.params[name].value)
                for name in first
                if name in self.params
            }
            yield next(iter(self.regimes)), {**first, **usual}
            return
        for regime, values in itertools.product(self.regimes, itertools.product(*axes.values())):
            yield regime, dict(zip(axes, values))

    def _lay(
        self, draft: _Draft, settings: dict[str, Setting], point: dict[str, Setting], keys: dict[str, Any]
    ) -> None:
        for name, setting in sorted(settings.items(), key=lambda item: item[0].count(".")):
            if draft.take(name, setting):
                self._taken.add(setting.path[:-1] if isinstance(setting.path[-1], int) else setting.path)
                if name in point:
                    keys[column_of(name)] = key_entry(setting.value)

    def _once(self, kind: str, given: Any, work_out: Any) -> Any:
        key = (kind, repr(given))
        if key not in self._resolved:
            self._resolved[key] = work_out(given)
        return self._resolved[key]

    def _finished(
        self, draft: _Draft, keys: dict[str, Any], needs: frozenset[str], metrics: tuple[str, ...]
    ) -> Configuration:
        settings: Settings = self._once("settings", draft.top, lambda top: validated(Settings, top))
        if len(budgets := [unit for unit in TIME_COLUMNS if getattr(settings, unit)]) > 1:
            raise InputError(
                f"the budget is one of episodes, steps and iterations, not {' and '.join(budgets)}",
                (budgets[1],),
            )
        env: Choice | None = None
        if draft.env is not None:
            with under("env"):
                env = self._once("env", draft.env, lambda given: resolve(ENV, given, self.files, ("env",)))
        with under("agent"):
            agent = resolve(AGENT, draft.agent, self.files, ("agent",))
        log = (self.experiment.data, tuple(self.experiment.columns.items()))
        problem = ProblemChoice(env, *log, settings.gamma, settings.horizon, settings.max_steps)
        return Configuration(
            problem, agent, settings, metrics, self.experiment.record, needs, keys, draft.origins
        )

    def _check_all_taken(self) -> None:
        """A name that nothing takes is a mistake. One that the agents or an axis override is not."""
        groups = (self.params, *self.regimes.values())
        named = [
            (name, setting.path)
            for group in groups
            for name, setting in group.items()
            if name not in self.axis_names
        ]
        for axes in (self.axes, *(own for _, own in self.agents.values())):
            named += [(name, values[0].path[:-1]) for name, values in axes.items()]
        for name, path in named:
            if path not in self._taken and (path[-2] == "sweep" or name not in self._settable()):
                raise unknown("parameter", name, self._settable(), path)

    def _settable(self) -> list[str]:
        names = [name for draft, _ in self.agents.values() for name, _ in parameter_paths(AGENT, draft.agent)]
        if self.experiment.env is not None:
            names += [f"env.{name}" for name, _ in parameter_paths(ENV, self.experiment.env)]
        return [*dict.fromkeys(names), *Settings.model_fields]
