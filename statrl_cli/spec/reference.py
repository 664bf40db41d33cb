"""The registry in words, for `statrl list` and the manual."""

import json
from typing import Any

from statrl_cli.registry import REQUIRED, Component

# What `statrl list` calls each kind of component.
TOPICS = {
    "envs": "env",
    "agents": "agent",
    "values": "value",
    "features": "features",
    "regressors": "regressor",
    "policies": "policy",
    "schedules": "schedule",
}


def summary_of(component: Component) -> str:
    return " ".join(component.doc.partition("\n\n")[0].split())


def default_text(default: Any) -> str:
    if default is REQUIRED:
        return "required"
    return "" if default is None else json.dumps(default, default=str).replace('"', "")


def parameter_rows(component: Component) -> list[tuple[str, str, str]]:
    """Each parameter's name, default and meaning."""
    rows = []
    for name, parameter in component.parameters.items():
        kind = getattr(parameter.annotation, "__origin__", None)
        words = [
            word
            for option in (kind, parameter.annotation)
            for word in getattr(option, "__args__", ())
            if isinstance(word, str)
        ]
        rows.append(
            (
                name,
                default_text(parameter.default),
                parameter.doc + (f" ({', '.join(words)})" if words else ""),
            )
        )
    return rows
