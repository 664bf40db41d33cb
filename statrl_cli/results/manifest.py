"""What a results folder says about how it was made."""

import json
import shlex
from typing import Any

import numpy as np

from statrl_cli.core import sources
from statrl_cli.results.folder import FORMAT_VERSION
from statrl_cli.results.migration import migrated
from statrl_cli.runner.plan import Plan
from statrl_cli.runner.schedule import Outcome
from statrl_cli.spec.spec import Spec


def _command(spec: Spec) -> str:
    words = ["statrl", "run" if spec.one_point else "sweep", spec.path.name if spec.path else spec.name]
    for key, value in spec.overrides.items():
        words += ["--set", f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"]
    return shlex.join(words + ["--quick"] * spec.quick)


def _notes(plans: list[Plan], outcome: Outcome) -> list[str]:
    sayers: dict[str, list[str]] = {}
    for position, chunk in sorted(outcome.merged.items()):
        plan = plans[position]
        said = list(chunk.get("first/notes", []))
        if diverged := int(np.isfinite(chunk["each/diverged_at"]).sum()):
            rest = "the means are over the others" if diverged < plan.runs else "it has no final mean"
            said.append(f"{diverged:,} of {plan.runs:,} runs diverged; {rest}.")
        for note in said:
            sayers.setdefault(str(note), []).append(plan.configuration.describe())
    notes = [(note, who) for note, who in sayers.items() if len(who) < len(plans) or "diverged" in note]
    common = [note for note, who in sayers.items() if len(who) == len(plans) and "diverged" not in note]
    return common + [f"{'; '.join(who)}: {note}" for note, who in notes]


def manifest_of(
    spec: Spec, plans: list[Plan], outcome: Outcome, time: str, origin: str | None
) -> dict[str, Any]:
    agents = {plan.configuration.keys["agent"]: plan.configuration.agent.type for plan in plans}
    manifest = {
        "format_version": FORMAT_VERSION,
        "name": spec.name,
        "origin": origin,
        "command": _command(spec),
        "spec": spec.written,
        "resolved": spec.resolved(),
        "overrides": spec.overrides,
        "quick": spec.quick,
        "keys": spec.keys,
        "time": time,
        "window": any(plan.tallied and plan.timeline and plan.timeline.windowed for plan in plans),
        "metrics": list(dict.fromkeys(name for plan in plans for name in plan.metrics)),
        "agents": agents,
        "notes": _notes(plans, outcome),
        "failures": [
            f"{plans[k].configuration.describe()}: {error}" for k, error in sorted(outcome.failures.items())
        ],
        "checks": [],
        "versions": sources.library_versions(),
        "code": sources.code_digest(),
        "files": {name: file.digest for name, file in spec.files.items()},
    }
    return migrated(manifest)
