"""The registry in words, for `statrl list` and the manual."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from statrl_cli.core.registry import REQUIRED, Component
from statrl_cli.spec.models import Experiment

# What `statrl list` calls each kind of component.
TOPICS = {
    "envs": "env",
    "agents": "agent",
    "values": "value",
    "features": "features",
    "regressors": "regressor",
    "policies": "policy",
    "schedules": "schedule",
    "explorations": "exploration",
    "estimators": "estimator",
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


def key_rows() -> list[tuple[str, str, str]]:
    rows = []
    for name, field in Experiment.model_fields.items():
        simple = isinstance(field.default, str | int | float)
        default = REQUIRED if field.is_required() else field.default if simple else None
        rows.append((name, default_text(default), field.description or ""))
    return rows


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Markdown, with the first column as code."""
    cells = [[f"`{first}`", *(cell.replace("|", "\\|") for cell in rest)] for first, *rest in rows]
    return [f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *cells)]
