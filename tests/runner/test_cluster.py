"""Sweeps on a real Dask scheduler and real workers, all on loopback."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess

import pytest
from processes import (
    SWEEP,
    chunks_in,
    ending,
    noted,
    probing,
    results_in,
    running,
    sweeping,
    swept,
    wait_until,
)

import statrl_cli as statrl
from statrl_cli.core import sources
from statrl_cli.runner import cluster as client_side

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
TINY = {"env": "cliff_walking", "agents": ["q_learning"], "runs": 2, "episodes": 5}
ONE_STEP = """
from statrl_cli.envs.model import Model
from statrl_cli.envs.problem import finite_problem
from statrl_cli.core.registry import register

@register("env")
def mine():
    return finite_problem(Model.from_rows((2, 1), 0, [(0, 0, 1, 1.0, {reward}, True)]))
"""


class Cluster:
    """Its processes work in a folder of their own, where no relative path of a sweep leads anywhere."""

    def __init__(self, folder, stack):
        self.folder, self.stack, file = folder, stack, folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"), self.scheduler)
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))
        self.workers = []

    def start(self, *arguments, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": self.folder}
        return self.stack.enter_context(running("dask", *arguments, *LOOPBACK, **quiet, **options))

    def add_worker(self, **options):
        settings = ("--no-nanny", "--nthreads", 1, "--local-directory", self.folder)
        self.workers.append(self.start("worker", self.address, *settings, **options))
        return self.workers[-1]

    def resize(self, count):
        """Have so many workers, all connected."""
        while len(self.workers) > count:
            self.workers.pop().kill()
        while len(self.workers) < count:
            self.add_worker()
        wait_until(lambda: len(self.client.nthreads()) == count)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(client_side, "ANSWER_SECONDS", 1.0)
    monkeypatch.setattr(client_side, "RESTART_SECONDS", 1.0)


def test_a_dead_address_is_reported(impatient):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(statrl.InputError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
            statrl.sweep(statrl.build(TINY), scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")


def test_an_empty_cluster_is_reported(cluster, impatient):
    cluster.resize(0)
    with pytest.raises(statrl.InputError, match="has no workers"):
        statrl.sweep(statrl.build(TINY), scheduler=cluster.address)


def test_a_worker_with_other_code_is_refused(cluster, tmp_path):
    cluster.resize(0)
    package = shutil.copytree(sources.PACKAGE, tmp_path / "statrl_cli")
    with (package / "agents" / "q_learning.py").open("a") as file:
        file.write("# edited\n")
    cluster.add_worker(env={**os.environ, "PYTHONPATH": str(tmp_path)})
    cluster.resize(1)
    with pytest.raises(statrl.InputError, match=r"worker at tcp://127\.0\.0\.1:\d+ has other statrl code"):
        statrl.sweep(statrl.build(TINY), scheduler=cluster.address)
    cluster.resize(0)


def test_losing_one_of_two_workers_changes_no_byte(cluster, tmp_path):
    cluster.resize(2)
    (tmp_path / "spec.yaml").write_text(SWEEP)
    assert swept(tmp_path, "spec.yaml")[0] == 0
    undisturbed, total = results_in(tmp_path), len(chunks_in(tmp_path))
    shutil.rmtree(tmp_path / "out")
    with sweeping(tmp_path, "spec.yaml", "--scheduler", cluster.address) as process:
        wait_until(lambda: len(chunks_in(tmp_path)) >= 5, process)
        cluster.resize(1)
        assert len(chunks_in(tmp_path)) < total
        assert ending(process)[0] == 0
    assert results_in(tmp_path) == undisturbed


def test_input_files_travel_to_the_workers(cluster, tmp_path):
    cluster.resize(1)
    (tmp_path / "mdp.csv").write_text("state,action,next_state,probability,reward,terminated\nA,go,B,1,3,1\n")
    spec = statrl.build({**TINY, "env": {"type": "mdp", "file": "mdp.csv", "start": "A"}}, folder=tmp_path)
    (tmp_path / "mdp.csv").unlink()
    assert statrl.sweep(spec, scheduler=cluster.address)["summary"]["mean"].tolist() == [3.0]


def test_a_worker_forgets_an_earlier_sweeps_plugin(cluster, tmp_path):
    cluster.resize(1)
    for reward in (1, 2):
        folder = tmp_path / str(reward)
        folder.mkdir()
        (folder / "mine.py").write_text(ONE_STEP.format(reward=reward))
        (folder / "spec.yaml").write_text(repr({**TINY, "env": "mine", "figures": []}))
        assert swept(folder, "spec.yaml", "--plugin", "mine.py", "--scheduler", cluster.address)[0] == 0
        assert f"q_learning,return,{reward}".encode() in results_in(folder)["summary.csv"]


def test_a_late_worker_gets_the_plugin_and_ctrl_c_frees_both(cluster, tmp_path):
    pytest.importorskip("gymnasium")
    cluster.resize(1)
    arguments = probing(tmp_path, runs=10, fault="crawls")
    with sweeping(tmp_path, *arguments, "--scheduler", cluster.address) as process:
        wait_until(lambda: noted(tmp_path, "began") - {process.pid}, process)
        (tmp_path / "probe.py").unlink()
        cluster.resize(2)
        workers = {worker.pid for worker in cluster.workers}
        wait_until(lambda: noted(tmp_path, "began") - {process.pid} == workers, process)
        process.send_signal(signal.SIGINT)
        assert ending(process)[0] == 130
    wait_until(lambda: noted(tmp_path, "closed") - {process.pid} == workers)
    wait_until(lambda: not cluster.client.who_has())


def test_an_error_on_a_worker_fails_its_configuration_alone(cluster, tmp_path):
    pytest.importorskip("gymnasium")
    cluster.resize(1)
    status, errors = swept(
        tmp_path, *probing(tmp_path, fault=["raises", "none"]), "--scheduler", cluster.address
    )
    assert status == 1 and errors.count("failed:") == 1 and "the robot fell over" in errors
    assert b"none,return,7" in results_in(tmp_path)["summary.csv"]


def test_a_configuration_that_kills_its_worker_fails_alone(tmp_path, monkeypatch):
    pytest.importorskip("gymnasium")
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    arguments = probing(tmp_path, runs=1, fault=["exits", "none", "neither"])
    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path, stack)
        cluster.resize(1)
        with sweeping(tmp_path, *arguments, "--scheduler", cluster.address) as process:
            while process.poll() is None:
                worker = cluster.workers[-1]
                wait_until(lambda: worker.poll() is not None or process.poll() is not None)  # noqa: B023
                cluster.add_worker()
            status, errors = ending(process)
    assert (
        status == 1 and errors.count("failed:") == 1 and "exits: it keeps killing its Dask worker" in errors
    )


def test_losing_every_worker_is_reported(cluster, impatient):
    cluster.resize(1)
    spec = statrl.build({**TINY, "runs": 5000, "episodes": 4000})
    with pytest.raises(statrl.RunError, match="has no workers left"):
        statrl.sweep(spec, scheduler=cluster.address, progress=lambda done, total: cluster.resize(0))
