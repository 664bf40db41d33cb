"""Running the real command, and the processes around it, as a user would."""

import contextlib
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

PATIENCE_SECONDS = 60  # only a test that is failing waits this long

# An environment that notes which process runs it, and misbehaves on request.
PLUGIN = """
import os, pathlib, time
import gymnasium

class Probe(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(1)

    def __init__(self, notes, fault=""):
        self.notes, self.fault = pathlib.Path(notes), fault

    def reset(self, *, seed=None, options=None):
        (self.notes / f"{os.getpid()}.began").touch()
        return 0, {}

    def step(self, action):
        if self.fault == "raises":
            raise OSError("the robot fell over")
        if self.fault == "exits":
            os._exit(1)
        if self.fault == "crawls":
            time.sleep(0.001)
        return 0, 7.0, self.fault != "crawls", False, {}

    def close(self):
        if (self.notes / f"{os.getpid()}.began").exists():
            (self.notes / f"{os.getpid()}.closed").touch()

gymnasium.register("Probe-v0", Probe)
"""

# Sixty chunks, each long enough for a kill to fall inside it.
SWEEP = """
env: cliff_walking
agents: [q_learning]
sweep: {alpha: {from: 0.1, to: 1.0, step: 0.1}}
runs: 300
episodes: 4000
points: 20
figures: [{x: episode, color: alpha}]
"""


def probing(folder, runs=2, **env):
    """The arguments of a sweep of the plugin's environment; a list makes an axis."""
    (folder / "probe.py").write_text(PLUGIN)
    fixed = {name: value for name, value in env.items() if not isinstance(value, list)}
    spec = {
        "env": {"type": "gymnasium", "id": "Probe-v0", "notes": str(folder), **fixed},
        "sweep": {f"env.{name}": env[name] for name in env.keys() - fixed.keys()},
        "agents": ["q_learning"],
        "runs": runs,
        "episodes": 1000,
        "figures": [],
    }
    (folder / "probe.yaml").write_text(repr(spec))
    return "probe.yaml", "--plugin", "probe.py"


def noted(folder, event):
    """The processes in which the plugin's environment began, or closed."""
    return {int(path.stem) for path in folder.glob(f"*.{event}")}


def heed_ctrl_c():
    """A shell's background job ignores it, and would pass that on to the command."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextlib.contextmanager
def running(program, *arguments, **options):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "preexec_fn": heed_ctrl_c}
    with subprocess.Popen(command, **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


def sweeping(folder, *arguments, **options):
    return running("statrl", "sweep", *arguments, "--out", "out", "--format", "svg", cwd=folder, **options)


def ending(process):
    """The exit status and the standard error, which must hold no traceback."""
    errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
    assert "Traceback" not in errors, errors
    return process.returncode, errors


def swept(folder, *arguments, **options):
    with sweeping(folder, *arguments, **options) as process:
        return ending(process)


def wait_until(condition, process=None):
    """`process` is one that must not end first."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        assert process is None or process.poll() is None or condition(), ending(process)
        time.sleep(0.005)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def chunks_in(folder):
    return sorted((folder / "out" / ".chunks").glob("*.chunk"))


def results_in(folder):
    """The bytes of the tables and figures."""
    return {path.name: path.read_bytes() for path in (folder / "out").glob("[!.]*") if path.suffix != ".json"}
