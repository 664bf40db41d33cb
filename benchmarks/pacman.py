"""How long the Pacman experiments take. Run alone with `python benchmarks/pacman.py`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path


def measure() -> Iterator[tuple[str, float, str]]:
    for name in ("pacman_tabular", "pacman_features"):
        with tempfile.TemporaryDirectory() as folder:
            command = [Path(sys.executable).with_name("statrl"), "sweep", name]
            began = time.perf_counter()
            subprocess.run(
                command,
                cwd=folder,
                env={**os.environ, "STATRL_CACHE": folder},
                check=True,
                capture_output=True,
            )
            yield (
                f"{name}, 100 seeds, with compiling and drawing: seconds",
                time.perf_counter() - began,
                "under 30",
            )


if __name__ == "__main__":
    for what, figure, target in measure():
        print(f"{what}: {figure:.3g} (target: {target})")
