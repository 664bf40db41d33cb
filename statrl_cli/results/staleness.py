"""Whether stored results are still those of their spec."""

from pathlib import Path
from typing import Any

from statrl_cli.inputs.file import InputFile
from statrl_cli.spec.models import PRESENTATION
from statrl_cli.spec.yaml_text import read_spec_file


def changed_keys(now: dict[str, Any], then: dict[str, Any]) -> list[str]:
    """Of those that decide numbers."""
    return [key for key in sorted({*now, *then} - PRESENTATION) if now.get(key) != then.get(key)]


def changes(manifest: dict[str, Any], spec_path: Path) -> list[str]:
    """The keys of the spec that decide numbers, and its input files, that differ from when it ran."""
    now = read_spec_file(spec_path, str(spec_path)).data
    now = now if isinstance(now, dict) else {}
    # 0.1.0 kept the spec only with its overrides made.
    then = manifest.get("spec_before_overrides", now) if manifest.get("overrides") else manifest["spec"]
    found = changed_keys(now, then)
    for name, digest in manifest.get("files", {}).items():
        try:
            if InputFile.read(name, spec_path.parent).digest != digest:
                found.append(name)
        except ValueError:
            found.append(name)
    return found
