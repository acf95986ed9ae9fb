"""Running a comparison."""

import os
from contextlib import closing
from pathlib import Path

from joblib import cpu_count
from tqdm.auto import tqdm

from sb3_lhua.experiments.config import Comparison
from sb3_lhua.experiments.identity import digest
from sb3_lhua.experiments.parallel import WAIT_SECONDS, attempt_locally, attempt_on_cluster
from sb3_lhua.experiments.preparing import list_runs, manifest_of
from sb3_lhua.experiments.results import Results
from sb3_lhua.experiments.storage import RUNS, Folder


def compare(
    comparison: Comparison | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    wait: float = WAIT_SECONDS,
    progress: bool = True,
) -> Results:
    """Run what is left of a comparison, and write its tables.

    A run that fails is listed in the result's ``failures``, and is tried again by the next call.

    :param comparison: A ``Comparison``, or its TOML file
    :param out: The output folder; by default one under ``runs/``, named after the settings
    :param workers: The processes to use; by default one a core
    :param scheduler: The address of a Dask scheduler to use instead
    :param wait: The seconds to wait for a worker, whenever the scheduler has none
    :param progress: Whether to show a progress bar
    """
    if not isinstance(comparison, Comparison):
        comparison = Comparison.read(comparison)
    if workers is not None and (workers < 1 or scheduler):
        raise ValueError("workers must be at least 1, and can't be given with a scheduler")
    curves = list_runs(comparison)
    manifest = manifest_of(comparison, curves)
    keys = {name: curve["runs"] for name, curve in manifest["curves"].items()}
    folder = Folder(
        Path(out or comparison.out or RUNS / f"compare-{digest(keys)[:8]}").expanduser()
    )

    # Seed by seed, so that an unfinished comparison has something of every curve.
    runs = {run.key: run for same_seed in zip(*curves.values(), strict=True) for run in same_seed}
    with folder.claimed(manifest):
        folder.adopt(runs, comparison.reuse)
        waiting = [run for key, run in runs.items() if not folder.run_file(key).exists()]
        if scheduler and waiting:
            attempts = attempt_on_cluster(waiting, scheduler, wait)
        else:
            attempts = attempt_locally(waiting, workers or cpu_count())
        done = len(runs) - len(waiting)
        bar = tqdm(
            desc=str(folder.path), total=len(runs), initial=done, unit="run", disable=not progress
        )
        try:
            with bar, closing(attempts):
                for key, attempt in attempts:
                    folder.store(runs[key], attempt)
                    bar.update()
        finally:
            results = Results(folder.path)
            results.write_tables()
    return results
