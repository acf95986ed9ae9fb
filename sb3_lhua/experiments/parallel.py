"""Attempting many runs, on this machine's cores or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool

from joblib import Parallel, delayed

from sb3_lhua.experiments.runs import Attempt, Run

CONNECT_SECONDS = 10

# A run's key with its attempt, in the order of finishing.
Attempts = Iterator[tuple[str, Attempt]]


def attempt_locally(runs: Sequence[Run], workers: int) -> Attempts:
    """One worker is this process. With more, even a run that kills its process loses no other."""
    if workers == 1:
        yield from map(_attempt, runs)
        return
    waiting = {run.key: run for run in runs}
    while waiting:
        try:
            for key, attempt in _in_processes(list(waiting.values()), workers):
                del waiting[key]
                yield key, attempt
        except BrokenProcessPool:
            # A death takes down the whole pool. Those that were running go alone, to find whose.
            for key in list(waiting)[:workers]:
                try:
                    yield from _in_processes([waiting.pop(key)], workers)
                except BrokenProcessPool as error:
                    yield key, _died(error)


def attempt_on_cluster(runs: Sequence[Run], scheduler: str) -> Attempts:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError("A scheduler needs Dask: pip install 'sb3-lhua[cluster]'") from error

    with Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False) as client:
        # A bound method, unlike an argument, is not searched by Dask for futures.
        keys = {client.submit(run.attempt, pure=False): run.key for run in runs}
        for future in as_completed(keys, loop=client.loop):
            try:
                attempt = future.result()
            except Exception as error:
                attempt = _died(error)
            yield keys[future], attempt


def _in_processes(runs: Sequence[Run], workers: int) -> Attempts:
    parallel = Parallel(workers, backend="loky", batch_size=1, return_as="generator_unordered")
    return parallel(delayed(_attempt)(run) for run in runs)


def _attempt(run: Run) -> tuple[str, Attempt]:
    return run.key, run.attempt()


def _died(error: BaseException) -> Attempt:
    cause = " ".join(str(error).split())
    return Attempt([], {}, f"Its worker was lost. {type(error).__name__}: {cause}")
