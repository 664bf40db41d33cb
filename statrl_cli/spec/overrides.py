"""`--set KEY=VALUE`: edits to a spec as it was written."""

import copy
from collections.abc import Iterator
from typing import Any

from statrl_cli.core.errors import InputError, KeyPath, unknown
from statrl_cli.core.registry import Slot
from statrl_cli.spec.choices import assigned, nested, parameter_paths, written_out
from statrl_cli.spec.expand import AGENT, ENV, labelled
from statrl_cli.spec.models import TIME_COLUMNS, Experiment, Settings
from statrl_cli.spec.yaml_text import read_yaml


def parse_override(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {text}: must be KEY=VALUE")
    return key.strip(), read_yaml(value.encode(errors="replace"), f"--set {key}").data


def overridden(written: dict[str, Any], key: str, value: Any) -> tuple[dict[str, Any], list[KeyPath]]:
    """The spec in which `key` is `value` for every configuration that has it, and the paths that changed."""
    spec = copy.deepcopy(written)
    head, *rest = key.split(".")
    if key == "regime":
        wanted, regimes = (
            [str(name) for name in (value if isinstance(value, list) else [value])],
            spec.get("regimes", {}),
        )
        for name in wanted:
            if name not in regimes:
                raise unknown("regime", name, regimes)
        return {**spec, "regimes": {name: regimes[name] for name in wanted}}, []
    if head in Experiment.model_fields and key not in Settings.model_fields and not (head == "env" and rest):
        if head == "agents" and len(rest) > 1:
            spec["agents"] = _agents_written_out(spec)
        path = [head, ".".join(rest)] if head in ("params", "sweep") and rest else [head, *rest]
        return nested(spec, path, value) or spec, [tuple(path)]

    spec["agents"] = _agents_written_out(spec)
    same = list(TIME_COLUMNS) if key in TIME_COLUMNS else [key]
    sweeps = [spec.get("sweep", {}), *(agent.get("sweep", {}) for agent in spec["agents"].values())]
    swept = [sweep for sweep in sweeps if key in sweep]
    for mapping in (spec, spec.get("params", {}), *spec.get("regimes", {}).values()):
        for name in same:
            mapping.pop(name, None)
    changed: list[KeyPath] = [("sweep", key), ("params", key), (key,)]
    if swept:
        for sweep in swept:
            sweep[key] = value if _is_axis(spec, key, value) else [value]
        return spec, changed + [("agents", label, "sweep", key) for label in spec["agents"]]
    for agent in spec["agents"].values():
        _forget(agent, [[name] for name in same] if not rest else [[head, *rest]])
    if _is_axis(spec, key, value):
        return nested(spec, ["sweep", key], value) or spec, changed
    if key in Settings.model_fields:
        return {**spec, key: value}, changed
    if head != "env":
        for label, agent in spec["agents"].items():
            if rest and (forced := assigned(AGENT, agent, [head, *rest], value, force=True)):
                spec["agents"][label] = forced
                changed.append(("agents", label, head, *rest))
    return nested(spec, ["params", key], value) or spec, changed


def _agents_written_out(spec: dict[str, Any]) -> dict[str, Any]:
    return {label: written_out(AGENT, given)[1] for label, (given, _) in labelled(spec["agents"]).items()}


def _forget(mapping: Any, paths: list[list[str]]) -> None:
    for name, *rest in paths:
        if isinstance(mapping, dict) and name != "type":
            _forget(mapping.get(name), [rest]) if rest else mapping.pop(name, None)


def _parameters(spec: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for agent in spec["agents"].values():
        yield from parameter_paths(AGENT, agent)
    if spec.get("env") is not None:
        yield from ((f"env.{name}", parameter) for name, parameter in parameter_paths(ENV, spec["env"]))


def _is_axis(spec: dict[str, Any], key: str, value: Any) -> bool:
    """A range or a list is an axis, unless the parameter itself may be a list of such things."""
    if not isinstance(value, list):
        return isinstance(value, dict) and "from" in value
    takes_list = key == "points" or any(
        name == key
        and ("list[" in str(parameter.annotation) or (parameter.slot or Slot("")).kind == "policy")
        for name, parameter in _parameters(spec)
    )
    return not takes_list or any(
        isinstance(item, list | dict | str)
        for item in value
        if key.endswith(("policy", "behaviour", "hidden"))
    )
