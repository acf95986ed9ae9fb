import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

import gymnasium as gym
import pandas as pd
import psutil
import pytest

import dialog_gym.domains
from dialog_gym.logs import append_dialog
from sb3_lhua.experiments import Comparison, Evaluator, compare, rule_agent
from sb3_lhua.experiments.parallel import attempt_locally
from sb3_lhua.experiments.runs import Attempt


def scheduler_alone():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **options)


def work_for(scheduler, folder):
    """Be a Dask worker, as the command `dask worker` is."""
    from distributed.cli import dask_worker

    os.chdir(folder)
    os.environ["DIALOG_GYM_DATA"] = str(folder)
    options = ["--host=127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads=2"]
    dask_worker.main([scheduler, *options, "--dashboard-address=127.0.0.1:0"])


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers, in a folder of their own and with an empty data cache."""
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    with scheduler_alone() as it:
        work = {"target": work_for, "args": (it.scheduler_address, elsewhere)}
        workers = [get_context("forkserver").Process(**work) for _ in range(2)]
        for worker in workers:
            worker.start()
        try:
            it.wait_for_workers(2, timeout=60)
            yield it.scheduler_address
        finally:
            for worker in workers:
                worker.kill()
                worker.join()


def test_the_same_numbers_alone_in_parallel_and_on_a_cluster(
    run_comparison, quick, cluster, shared
):
    # These paths are relative, so they mean nothing in the workers' folder.
    shutil.copytree(dialog_gym.domains.builtin.FOLDER / "taxi", "taxi")
    taxi = {"domain": "taxi/domain.toml"}
    for outcome in Evaluator(gym.make("DialogDomain-v0", **taxi)).play(rule_agent, 2):
        append_dialog("log.jsonl", outcome.transcript)
    entries = [
        {"algorithm": "LHUA", "env": "MovieBookingDDQ-v0", "settings": quick},
        {
            "algorithm": "DDQ",
            "env_kwargs": taxi,
            "settings": quick | {"warm_start_log": "log.jsonl"},
        },
        {"algorithm": "A2C", "env_kwargs": {"slot_error_rate": 0.2}},
    ]
    ways = {
        "alone": {},
        "parallel": {"workers": 2},
        "dask": {"workers": None, "scheduler": cluster},
    }
    tables = []
    for out, where in ways.items():
        results = run_comparison(*entries, seeds=2, dialogs=6, out=out, **where)
        assert (results.failures, results.unfinished) == ([], 0)
        table = pd.read_csv(Path(out, "results.csv"))
        tables.append(table.drop(columns=["cpu_seconds", "eval_seconds"]))
    assert tables[0].groupby(["label", "seed"])["real_turns"].last().nunique() > 3
    pd.testing.assert_frame_equal(tables[0], tables[1])
    pd.testing.assert_frame_equal(tables[0], tables[2])


def test_a_run_that_kills_its_process_loses_no_other():
    class FakeRun:
        def __init__(self, key):
            self.key = key

        def attempt(self):
            if self.key == "fatal":
                os._exit(1)
            return Attempt([{"key": self.key}], {})

    attempts = dict(attempt_locally([FakeRun(key) for key in ("a", "fatal", "b", "c")], workers=2))
    assert "worker was lost" in attempts.pop("fatal").error
    assert {key: attempt.points for key, attempt in attempts.items()} == {
        key: [{"key": key}] for key in "abc"
    }


SLEEPERS = """
import signal

# A background job inherits an ignored SIGINT, and Python would leave it so.
signal.signal(signal.SIGINT, signal.default_int_handler)

import os, pathlib, time
from sb3_lhua.experiments.parallel import attempt_locally

class Sleeper:
    key = "asleep"
    def attempt(self):
        pathlib.Path(f"{os.getpid()}.pid").touch()
        time.sleep(60)

list(attempt_locally([Sleeper()], workers=2))
"""


@pytest.mark.parametrize("kill", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_their_parent(kill):
    parent = subprocess.Popen([sys.executable, "-c", SLEEPERS], stderr=subprocess.DEVNULL)
    while not (started := list(Path().glob("*.pid"))) and parent.poll() is None:
        time.sleep(0.05)
    worker = psutil.Process(int(started[0].stem))
    parent.send_signal(kill)
    parent.wait(30)
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_cluster_with_no_worker_is_reported(capsys):
    with scheduler_alone() as it, pytest.raises(TimeoutError, match="No worker has joined"):
        comparison = Comparison(entries=["rule"], seeds=1)
        compare(comparison, "out", scheduler=it.scheduler_address, wait=0.1, progress=False)
    assert "has no worker. Waiting" in capsys.readouterr().err
