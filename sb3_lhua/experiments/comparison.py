"""Running a comparison."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import cpu_count
from tqdm.auto import tqdm

from dialog_gym.logs import read_dialogs
from sb3_lhua.experiments.config import Comparison, Entry
from sb3_lhua.experiments.envs import PackedEnv, check_same_task, default_id, digest
from sb3_lhua.experiments.parallel import attempt_locally, attempt_on_cluster
from sb3_lhua.experiments.results import Results
from sb3_lhua.experiments.runs import Run
from sb3_lhua.experiments.storage import Folder


def compare(
    comparison: Comparison | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Results:
    """Run what is left of a comparison, and write its tables.

    A run that fails is listed in the result's ``failures``, and is tried again by the next call.

    :param comparison: A ``Comparison``, or its TOML file
    :param out: The output folder; by default one under ``runs/``, named after the settings
    :param workers: The processes to use; by default one a core
    :param scheduler: The address of a Dask scheduler to use instead
    """
    if not isinstance(comparison, Comparison):
        comparison = Comparison.read(comparison)
    if workers is not None and (workers < 1 or scheduler):
        raise ValueError("workers must be at least 1, and can't be given with a scheduler")
    curves = plan(comparison)
    manifest = _manifest(comparison, curves)
    out = out or comparison.out or f"runs/compare-{digest(manifest['curves'])[:8]}"
    folder = Folder(Path(out).expanduser())
    folder.claim(manifest)

    # Seed by seed, so that an unfinished comparison has something of every curve.
    runs = {run.key: run for same_seed in zip(*curves.values(), strict=True) for run in same_seed}
    folder.adopt(runs, comparison.reuse)
    waiting = [run for key, run in runs.items() if not folder.run_file(key).exists()]
    if scheduler and waiting:
        attempts = attempt_on_cluster(waiting, scheduler)
    else:
        attempts = attempt_locally(waiting, workers or cpu_count())

    done = len(runs) - len(waiting)
    bar = tqdm(
        desc=str(folder.path), total=len(runs), initial=done, unit="run", disable=not progress
    )
    try:
        for key, attempt in attempts:
            folder.store(runs[key], attempt)
            bar.update()
    finally:
        bar.close()
        results = Results(folder.path)
        results.write_tables()
    return results


def plan(comparison: Comparison) -> dict[str, list[Run]]:
    """Each curve's runs, by its label. Whatever is misspelt or missing is refused here."""
    from sb3_lhua.experiments.learners import find_learner

    entries = list(comparison.curves())
    report_at = comparison.report_at or [min(entry.dialogs for entry in entries)]
    if max(report_at) > (longest := max(entry.dialogs for entry in entries)):
        raise ValueError(f"report_at has {max(report_at)}, past the budget of {longest} dialogs")
    packed: dict[str, PackedEnv] = {}
    curves: dict[str, list[Run]] = {}
    for entry in entries:
        learner = find_learner(entry.algorithm)
        env, eval_env = _envs(entry, packed)
        try:
            settings = learner.resolve(entry.settings, entry.preset == "paper", env.make())
        except ValueError as error:
            raise ValueError(f"{entry.label}: {error}") from error
        label = f"{entry.label} (masked)" if settings.masked else str(entry.label)
        if label in curves:
            raise ValueError(f"Two entries are called {label!r}: give each its own label")
        log = settings.given.get("warm_start_log")
        if log and len(read_dialogs(log)) > entry.dialogs:
            raise ValueError(f"{label}: {log} alone is past the budget of {entry.dialogs} dialogs")
        run = Run(
            learner.name,
            settings,
            seed=0,
            env=env,
            eval_env=eval_env,
            eval_at=entry.points(report_at),
            eval_dialogs=entry.eval_dialogs,
            warm_start_log=Path(log).read_bytes() if log else None,
        )
        curves[label] = [replace(run, seed=seed) for seed in comparison.seeds]
    return curves


def _envs(entry: Entry, packed: dict[str, PackedEnv]) -> tuple[PackedEnv, PackedEnv]:
    env_id = entry.env or default_id(entry.env_kwargs)

    def pack(kwargs: Mapping[str, Any]) -> PackedEnv:
        if (key := digest([env_id, kwargs])) not in packed:
            packed[key] = PackedEnv.pack(env_id, kwargs)
        return packed[key]

    env, eval_env = pack(entry.env_kwargs), pack(entry.env_kwargs | entry.eval_env_kwargs)
    check_same_task(env.make(), eval_env.make())
    return env, eval_env


def _manifest(comparison: Comparison, curves: Mapping[str, list[Run]]) -> dict[str, Any]:
    def describe(runs: list[Run]) -> dict[str, Any]:
        shared = {name: value for name, value in runs[0].description.items() if name != "seed"}
        return shared | {"runs": {f"seed {run.seed}": run.key for run in runs}}

    return {
        "report": comparison.model_dump(include={"threshold", "report_at", "lowest_from"}),
        "curves": {label: describe(runs) for label, runs in curves.items()},
    }
