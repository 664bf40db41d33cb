"""Whatever happens to a sweep, the same command finishes it with the same bytes."""

import os
import random
import re
import resource
import shutil
import signal
import time

import pandas as pd
import psutil
import pytest
from processes import (
    SWEEP,
    chunks_in,
    ending,
    has_ended,
    noted,
    probing,
    results_in,
    sweeping,
    swept,
    wait_until,
)

KILLS = 20


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    (folder / "spec.yaml").write_text(SWEEP)
    assert swept(folder, "spec.yaml", "--jobs", 1)[0] == 0
    assert {"summary.csv", "curves.csv", "spec.svg"} <= results_in(folder).keys()
    return folder


@pytest.fixture
def finished(undisturbed, tmp_path):
    return shutil.copytree(undisturbed, tmp_path / "copy")


def claimed_at(folder):
    """Changes whenever a command takes the results folder."""
    owner = folder / "out" / ".chunks" / "owner.json"
    return owner.exists() and owner.stat().st_mtime_ns


def test_twenty_kills_change_no_byte(undisturbed, tmp_path):
    (tmp_path / "spec.yaml").write_text(SWEEP)
    rng, total = random.Random(0), len(chunks_in(undisturbed))
    # A moment is an amount of progress and a pause, so that it suits a machine of any speed.
    moments = [(done, rng.uniform(0, 0.02)) for done in sorted(rng.sample(range(total), KILLS - 4))]
    moments += [(total, rng.uniform(0, 0.2)) for _ in range(4)]  # while tables and figures are written
    for done, pause in moments:
        before = claimed_at(tmp_path)
        with sweeping(tmp_path, "spec.yaml", "--jobs", rng.choice((1, 2))) as process:
            wait_until(lambda: claimed_at(tmp_path) != before and len(chunks_in(tmp_path)) >= done, process)  # noqa: B023
            time.sleep(pause)
        assert process.returncode == -signal.SIGKILL
        assert results_in(tmp_path).items() <= results_in(undisturbed).items()  # whole, or absent
    status, errors = swept(tmp_path, "spec.yaml")
    assert status == 0 and " 0 runs computed, 3,000 reused" in errors
    assert results_in(tmp_path) == results_in(undisturbed)
    assert not list((tmp_path / "out").rglob("*.part"))


def test_ctrl_c_stops_an_endless_run_while_a_second_process_is_refused(finished, undisturbed):
    before = claimed_at(finished)
    with sweeping(finished, "spec.yaml", "--jobs", 1, "--set", "episodes=1e12") as process:
        wait_until(lambda: claimed_at(finished) != before, process)
        status, errors = swept(finished, "spec.yaml")
        assert status == 2 and "another statrl is writing to out" in errors
        process.send_signal(signal.SIGINT)
        status, errors = ending(process)
    assert status == 130 and "interrupted" in errors
    assert results_in(finished) == results_in(undisturbed)


@pytest.mark.parametrize(
    ("name", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -signal.SIGKILL)]
)
def test_no_worker_outlives_the_command(name, status, tmp_path):
    pytest.importorskip("gymnasium")
    with sweeping(tmp_path, *probing(tmp_path, fault="crawls"), "--jobs", 2, process_group=0) as process:
        wait_until(lambda: len(noted(tmp_path, "began")) == 2, process)
        children = psutil.Process(process.pid).children(recursive=True)
        assert noted(tmp_path, "began") - {process.pid} <= {child.pid for child in children}
        send = os.killpg if name == "SIGINT" else os.kill  # a terminal's Ctrl-C reaches the workers too
        send(process.pid, signal.Signals[name])
        assert ending(process)[0] == status
        wait_until(lambda: all(map(has_ended, children)))


def test_damaged_chunks_and_kernels_are_made_again(finished, undisturbed, tmp_path):
    environment = {**os.environ, "STATRL_CACHE": str(tmp_path / "cache")}
    chunks_in(finished)[0].unlink()
    assert swept(finished, "spec.yaml", env=environment)[0] == 0
    kernels = list((tmp_path / "cache").glob("*.kernel"))
    emptied, cut, altered = chunks_in(finished)[:3]
    emptied.write_bytes(b"")
    altered.write_bytes(altered.read_bytes()[:-8] + b"bit rot!")
    for path in (cut, *kernels):
        path.write_bytes(path.read_bytes()[:-100])
    status, errors = swept(finished, "spec.yaml", env=environment)
    assert kernels and status == 0 and "150 runs computed, 2,850 reused" in errors
    assert results_in(finished) == results_in(undisturbed)


@pytest.mark.parametrize("room", [500, 8000], ids=["for no chunk", "for no table"])
def test_a_full_disk_gives_one_line_and_leaves_the_earlier_results(room, finished, undisturbed):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    chunks_in(finished)[0].unlink()
    status, errors = swept(finished, "spec.yaml", "--per-run", preexec_fn=fill_disk)
    assert status == 1 and re.fullmatch(r"error: cannot write to out: [^\n]*\n", errors)
    assert results_in(finished) == results_in(undisturbed)
    assert not list((finished / "out").rglob("*.part"))


def test_a_folder_that_cannot_be_made_gives_one_line(tmp_path):
    (tmp_path / "spec.yaml").write_text(SWEEP)
    (tmp_path / "out").symlink_to(tmp_path / "unplugged" / "drive")  # permissions would not stop root
    status, errors = swept(tmp_path, "spec.yaml")
    assert status == 1 and re.fullmatch(r"error: cannot write to out: [^\n]*\n", errors)


def test_the_others_finish_when_one_configuration_fails(tmp_path):
    pytest.importorskip("gymnasium")
    status, errors = swept(tmp_path, *probing(tmp_path, fault=["none", "raises", "neither"]))
    assert status == 1 and re.search("failed: .*env.fault=raises.*the robot fell over", errors)
    summary = pd.read_csv(tmp_path / "out" / "summary.csv")
    assert summary[["env.fault", "mean"]].to_numpy().tolist() == [["none", 7.0], ["neither", 7.0]]
