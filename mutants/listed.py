"""The bugs of this folder's YAML lists."""

from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Mutant:
    listed_in: str
    file: str  # within statrl_cli
    bug: str
    old: str
    new: str
    experiments: list[str]  # that run the line, the cheapest first; none if no experiment does
    tests: list[str]  # within tests
    equivalent: str = ""  # why it changes nothing, if so

    def __str__(self) -> str:
        return f"{self.listed_in}: {self.file}: {self.bug}"

    def applied_to(self, source: str) -> str:
        if source.count(self.old) != 1:
            raise ValueError(f"{self}: its old text occurs {source.count(self.old)} times")
        return source.replace(self.old, self.new)


def mutants() -> list[Mutant]:
    return [
        Mutant(path.stem, file, **entry)
        for path in sorted(ROOT.glob("mutants/*.yaml"))
        for file, entries in yaml.safe_load(path.read_text("utf-8")).items()
        for entry in entries
    ]
