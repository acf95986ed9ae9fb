"""Attempting many runs, on this machine's cores or on a Dask cluster."""

import itertools
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Sequence
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor
from tqdm.auto import tqdm

from sb3_lhua.experiments.runs import Attempt, Run

CONNECT_SECONDS = 10
#: How long a comparison waits, by default, while its Dask scheduler has no worker.
WAIT_SECONDS = 20.0
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")}

#: Each run's key with its attempt, in the order of finishing. Closing it stops the other runs.
Attempts = Generator[tuple[str, Attempt], None, None]


def attempt_locally(runs: Sequence[Run], workers: int) -> Attempts:
    """Attempt runs in new processes, or in this one if ``workers`` is 1.

    With new processes, even a run that kills its process loses no other run.
    """
    if workers == 1:
        yield from ((run.key, run.attempt()) for run in runs)
        return
    waiting = {run.key: run for run in runs}
    while waiting:
        try:
            yield from _in_processes(waiting, workers)
        except BrokenProcessPool:
            # One death breaks the whole pool. To find the run that caused it, each run that may
            # have been under way is tried again by itself.
            for key in list(waiting)[:workers]:
                try:
                    yield from _in_processes({key: waiting.pop(key)}, 1)
                except BrokenProcessPool as error:
                    yield key, _worker_lost(error)


def attempt_on_cluster(runs: Sequence[Run], scheduler: str, wait: float = WAIT_SECONDS) -> Attempts:
    """Attempt runs on a Dask cluster.

    :param wait: The seconds after which to give up, whenever the cluster has no worker
    """
    try:
        import distributed
    except ImportError as error:
        raise ValueError("A scheduler needs Dask: pip install 'sb3-lhua[cluster]'") from error

    with distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False) as client:
        # Dask searches a task's arguments for futures, and leaves a bound method alone.
        keys = {client.submit(run.attempt, pure=False): run.key for run in runs}
        finished = distributed.as_completed(keys, loop=client.loop)
        while not finished.is_empty():
            if not finished.has_ready():
                _wait_for_a_worker(client, scheduler, wait)
                time.sleep(0.2)
            for future in finished.next_batch(block=False):
                try:
                    attempt = future.result()
                except Exception as error:
                    attempt = _worker_lost(error)
                yield keys[future], attempt


def _wait_for_a_worker(client: Any, scheduler: str, seconds: float) -> None:
    if client.nthreads():
        return
    tqdm.write(f"{scheduler} has no worker. Waiting up to {seconds:g} seconds for one.", sys.stderr)
    try:
        client.wait_for_workers(1, timeout=seconds)
    except TimeoutError:
        raise TimeoutError(
            f"No worker has joined {scheduler}. Start one with `dask worker {scheduler}`, or "
            "give --wait more seconds. The finished runs are kept."
        ) from None


def _in_processes(waiting: dict[str, Run], workers: int) -> Attempts:
    """Yield the attempts at the waiting runs, and remove each run as it finishes."""
    # Each pool is new, because a worker left from an earlier one may hold code since edited.
    pool = ProcessPoolExecutor(
        min(workers, len(waiting)), initializer=_follow, initargs=[os.getpid()], env=ONE_THREAD
    )
    unstarted = iter(list(waiting.values()))
    running: dict[futures.Future[Attempt], str] = {}
    try:
        # The pool gets no more runs than it has workers, since it can't drop a queue quietly.
        while waiting:
            for run in itertools.islice(unstarted, workers - len(running)):
                running[pool.submit(run.attempt)] = run.key
            future = next(futures.as_completed(running))
            key, attempt = running.pop(future), future.result()
            del waiting[key]
            yield key, attempt
    finally:
        pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Make a worker leave Ctrl-C to its parent, and end when its parent does, even by a kill."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # On Windows a process keeps its parent's id for ever, and that id may be a launcher's.
    if os.name != "nt":
        threading.Thread(target=watch, daemon=True).start()


def _worker_lost(error: BaseException) -> Attempt:
    cause = " ".join(str(error).split())
    return Attempt([], {}, f"Its worker was lost. {type(error).__name__}: {cause}")
