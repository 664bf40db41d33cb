"""Tries every mutant, or those whose line has one of the words: python -m mutants [WORD...]"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from mutants.listed import ROOT, Mutant, mutants

Command = tuple[str, ...]

NEEDED = ("statrl_cli", "tests", "experiments", "examples", "results")
PYTEST = ("pytest", "-xq", "--tb=line", "-p", "no:cacheprovider")
LEAST_PATIENCE, SLOWDOWN = 300, 10  # a hang outlasts so many seconds, plus so many times the unmutated run
NOT_RUN = re.compile(
    r"cannot compile|(Import|ModuleNotFound|Syntax|Indentation|Name)Error|ERROR collecting"
    r"|exit status (130|-9|-15)$"  # stopped from outside
)
TELLING = ("FAIL", "failed:", "error:", "UNDECIDED")  # how a line of evidence starts, the best first


def attempts(mutant: Mutant) -> list[tuple[str, Command]]:
    """Who tries to kill it, and how; the cheapest first."""
    checks = [("statrl_cli", "check", f"experiments/{name}.yaml", "--jobs=1") for name in mutant.experiments]
    return [
        *(("check", (*check, "--quick")) for check in checks),
        *(("check", check) for check in checks),
        *(("tests", (*PYTEST, f"tests/{path}")) for path in mutant.tests),
    ]


class Copy:
    """The project in a scratch folder, where one file at a time is mutated."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in NEEDED:
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", folder)
        self.environment = {"STATRL_CACHE": str(folder / "kernels"), **os.environ, "PYTHONPATH": str(folder)}
        self.unmutated: dict[Command, tuple[str, float]] = {}  # each command's failure and seconds
        # A mutant's bytecode is never written, since two of one size in one second would be confused.
        self.failure(("compileall", "-q", "--invalidation-mode=checked-hash", "statrl_cli"))

    def failure(self, command: Command, patience: float | None = None) -> str:
        """What the command printed, if it failed."""
        try:
            done = subprocess.run(
                [sys.executable, "-B", "-m", *command],
                cwd=self.folder,
                env=self.environment,
                capture_output=True,
                text=True,
                timeout=patience,
            )
        except subprocess.TimeoutExpired:
            return f"failed: still running after {patience:.0f} s"
        return f"{done.stdout}{done.stderr}exit status {done.returncode}" if done.returncode else ""

    def verdict(self, mutant: Mutant) -> tuple[str, str]:
        """What became of it, and the evidence."""
        if mutant.equivalent:
            return "equivalent", mutant.equivalent
        path = self.folder / "statrl_cli" / mutant.file
        source = path.read_text("utf-8")
        for killer, command in attempts(mutant):
            if command not in self.unmutated:
                began = time.monotonic()
                self.unmutated[command] = self.failure(command), time.monotonic() - began
            failure, seconds = self.unmutated[command]
            if failure:
                return "NOT JUDGED", f"without the bug: {evidence(command, failure)}"
            path.write_text(mutant.applied_to(source), "utf-8")
            failure = self.failure(command, LEAST_PATIENCE + SLOWDOWN * seconds)
            path.write_text(source, "utf-8")
            if failure:
                outcome = "NOT JUDGED" if NOT_RUN.search(failure) else f"killed by {killer}"
                return outcome, evidence(command, failure)
        return "SURVIVED", ", ".join(mutant.experiments + mutant.tests)


def evidence(command: Command, failure: str) -> str:
    lines = (line for start in TELLING for line in failure.splitlines() if line.startswith(start))
    return f"{'(--quick) ' * ('--quick' in command)}{next(lines, failure[-200:]):.200}"


def totals(verdicts: list[tuple[Mutant, str]]) -> str:
    counts = Counter(verdict for _, verdict in verdicts)
    reached = [verdict for mutant, verdict in verdicts if mutant.experiments and not mutant.equivalent]
    return (
        f"{', '.join(f'{count} {verdict}' for verdict, count in counts.most_common())}. "
        f"The check alone killed {counts['killed by check']} of the {len(reached)} that an experiment runs."
    )


def main(words: list[str]) -> None:
    chosen = [mutant for mutant in mutants() if not words or any(word in str(mutant) for word in words)]
    if not chosen:
        sys.exit(f"no mutant's list, file or description has any of: {', '.join(words)}")
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        copy = Copy(Path(folder))
        for mutant in chosen:
            verdict, reason = copy.verdict(mutant)
            print(f"{verdict:<16}{mutant}\n{'':<16}{reason}", flush=True)
            verdicts.append((mutant, verdict))
    for name in dict.fromkeys(mutant.listed_in for mutant in chosen):
        print(f"{name}: {totals([pair for pair in verdicts if pair[0].listed_in == name])}")
    sys.exit(any(verdict in ("SURVIVED", "NOT JUDGED") for _, verdict in verdicts))


if __name__ == "__main__":
    main(sys.argv[1:])
